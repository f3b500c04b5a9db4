"""The Debian packages, in a fresh minimal root. The tests run in order, from install to purge."""

import re
import shutil

import pytest

from install import usage
from support import debian_root, host, process
from support.paths import ROOT

UNIT = "tacho-serve.service"


@pytest.fixture(scope="module")
def packages(tmp_path_factory):
    """Their folder."""
    debian_root.require_support()
    folder = tmp_path_factory.mktemp("packages")
    process.run(ROOT / "scripts/package", folder, env={"DEB_CFLAGS_APPEND": "-Werror"},
                timeout=debian_root.LONG)
    return folder


def install(root, packages, *names):
    root.apt("install", *(shutil.copy(next(packages.glob(f"{name}_*.deb")), root / "/tmp")
                          for name in names))


@pytest.fixture(scope="module")
def installed(root, packages):
    """The command alone, with nothing but what it depends on."""
    install(root, packages, "tacho")
    return {}


def test_lintian_finds_nothing(packages):
    changes, = packages.glob("*.changes")
    report = process.run(host.require_tool("lintian"), "--allow-root", "--display-info",
                         "--fail-on", "error,warning", changes, timeout=debian_root.LONG)
    assert "hardening" not in report.stdout


class TestCommands(usage.Commands):
    def test_the_version_is_the_packages(self, user):
        assert user("tacho --version").split()[1] == user("dpkg-query -W tacho").split()[1]

    def test_the_library_that_is_loaded_on_first_use_is_there(self, user):
        command = (user.root / "/usr/bin/tacho").read_bytes()
        name, = set(re.findall(rb"libcapstone\.so\.\d+", command))
        assert name.decode() in user("ldconfig -p")


class TestHelp(usage.Help):
    pass


class TestLibrary(usage.Library):
    @pytest.fixture(scope="class", autouse=True)
    def library(self, root, packages):
        install(root, packages, "libtacho0", "libtacho-dev")


def test_the_service_is_sound_and_off_until_it_is_enabled(root, installed):
    root.apt("install", "man-db", "systemd")
    root.run("dpkg-reconfigure", "-f", "noninteractive", "tacho")
    verified = root.run("systemd-analyze", "verify", UNIT)
    assert verified.stdout + verified.stderr == ""
    assert root.run("systemctl", "is-enabled", UNIT, status=1).stdout == "disabled\n"
    root.run("systemctl", "enable", UNIT)
    root.run("dpkg-reconfigure", "-f", "noninteractive", "tacho")
    assert root.run("systemctl", "is-enabled", UNIT).stdout == "enabled\n"
    assert f"stop '{UNIT}'" in (root / "/var/lib/dpkg/info/tacho.prerm").read_text()


def test_purging_leaves_nothing(root, packages, installed):
    install(root, packages, "libtacho0", "libtacho-dev")
    root.apt("purge", "tacho", "libtacho0", "libtacho-dev")
    # The users' own files, the packages themselves, and man's copies of the pages that were read.
    found = root.run("find", "/", "-xdev", "-regex", r"/\(srv\|tmp\|var/cache/man\)", "-prune",
                     "-o", "-iname", "*tacho*", "-print")
    assert found.stdout == ""
    assert "tacho" not in root.run("ldconfig", "-p").stdout
