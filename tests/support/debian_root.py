"""A fresh minimal Debian root to install into.

The host's apt fetches for it, with the host's sources and settings. Its mounts exist only in a
namespace of each command's own, so that removing a root removes nothing else.
"""

import fcntl
import os
import platform
import shutil

import pytest

from support import host, paths, process

CACHE = paths.CACHE / "tacho-install"
LONG = 3600
PATH = "/usr/sbin:/usr/bin:/sbin:/bin"

# Whatever is installed there can change no setting of the kernel.
MOUNT = """
    mount --bind "$0" "$0"
    mount -t proc proc "$0/proc"
    mount --bind -o ro "$0/proc/sys" "$0/proc/sys"
    mount --bind -o ro /sys "$0/sys"
    mount -t devpts -o newinstance,ptmxmode=666 devpts "$0/dev/pts"
    mount --bind "$1" "$0/var/cache/apt/archives"
    shift
    exec "$@"
"""
HOST_HOOKS = ["APT::Update::Pre-Invoke", "APT::Update::Post-Invoke",
              "APT::Update::Post-Invoke-Success", "DPkg::Pre-Invoke", "DPkg::Post-Invoke",
              "DPkg::Pre-Install-Pkgs"]


def require_support():
    if os.geteuid() != 0:
        pytest.skip("only root can make a Debian root")
    if platform.freedesktop_os_release()["ID"] != "debian":
        pytest.skip("the root is made of the host's packages, so it needs a Debian host")
    host.require_tool("mmdebstrap")
    trial = process.run("unshare", "-m", "mount", "-t", "proc", "proc", "/proc", status=None)
    if trial.returncode:
        pytest.skip(f"nothing may be mounted here: {trial.stderr.strip()}")


def host_apt_settings():
    """Where the host's apt finds its sources and keys, and how it fetches."""
    names = ["sourcelist", "sourceparts", "trusted", "trustedparts", "netrc", "netrcparts"]
    places = process.run("apt-config", "shell", *(
        word for name in names for word in (f"Dir::Etc::{name}", f"Dir::Etc::{name}/f"))).stdout
    return (places.replace("='", ' "').replace("'\n", '";\n')
            + process.run("apt-config", "dump", "--no-empty", "Acquire").stdout)


def minimal_system():
    """Debian's smallest installation, made once and kept."""
    release = platform.freedesktop_os_release()["VERSION_CODENAME"]
    system, draft = CACHE / release, CACHE / "draft"
    CACHE.mkdir(parents=True, exist_ok=True)
    with open(CACHE / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not system.exists():
            shutil.rmtree(draft, ignore_errors=True)
            process.run(
                "unshare", "-m", "mmdebstrap", "--mode=root", "--variant=minbase",
                "--dpkgopt=force-unsafe-io", '--aptopt=APT::Sandbox::User "root"',
                '--setup-hook=printf "%s" "$SETTINGS" >>"$MMDEBSTRAP_APT_CONFIG"',
                release, draft, env={"SETTINGS": host_apt_settings()}, timeout=LONG)
            draft.rename(system)
    return system


class DebianRoot:
    """A copy of the minimal system at `path`. Its downloads are kept under the name of `path`."""

    def __init__(self, path):
        require_support()
        self.path = path
        self._state = CACHE / f"apt-{path.name}"
        process.run("cp", "-a", minimal_system(), path, timeout=LONG)
        self.write("/usr/sbin/policy-rc.d", "#!/bin/sh\nexit 101\n").chmod(0o755)
        for folder in ("lists", "archives"):
            (self._state / folder / "partial").mkdir(parents=True, exist_ok=True)
        (self._state / "apt.conf").write_text("".join(f"#clear {hook};\n" for hook in HOST_HOOKS))
        self.apt("update")

    def __truediv__(self, inside):
        """The host's name for a path of the root."""
        return self.path / str(inside).lstrip("/")

    def write(self, inside, text):
        (self / inside).write_text(text)
        return self / inside

    def _mounted(self, *argv):
        return ["unshare", "-m", "sh", "-ec", MOUNT, self.path, self._state / "archives", *argv]

    def apt(self, *words):
        settings = {
            "Dir::State": self._state,
            "Dir::State::status": self / "/var/lib/dpkg/status",
            "Dir::State::extended_states": self / "/var/lib/apt/extended_states",
            "Dir::Cache": self._state,
            "Dir::Cache::archives": self / "/var/cache/apt/archives",
            "Dir::Log": self / "/var/log/apt",
            "DPkg::Chroot-Directory": self.path,
            "DPkg::Use-Pty": 0,
            "APT::Sandbox::User": "root",
            "APT::Install-Recommends": 0,
        }
        options = [f"-o{name}={value}" for name, value in settings.items()]
        return process.run(
            *self._mounted("apt-get", "-qy", "-c", self._state / "apt.conf", *options, *words),
            env={"DEBIAN_FRONTEND": "noninteractive", "TMPDIR": None}, timeout=LONG)

    def command(self, *argv, user="root", cwd="/", env=None):
        """The host's command line that runs `argv` inside, with nothing of the host's variables."""
        variables = {"PATH": PATH, "HOME": cwd, "LC_ALL": "C.UTF-8", **(env or {})}
        group = {"root": "root", "nobody": "nogroup"}[user]
        return self._mounted(
            "chroot", f"--userspec={user}:{group}", self.path, "env", "-i", "-C", cwd,
            *(f"{name}={value}" for name, value in variables.items()), *argv)

    def run(self, *argv, status=0, **options):
        return process.run(*self.command(*argv, **options), status=status, timeout=LONG)
