"""A clone of the last commit, built with clang in a fresh minimal root. The tests run in order."""

import re
import shutil

import pytest

from install import usage
from support import host, process
from support.paths import ROOT

CLONE = "/srv/consumer/subprojects/tacho"
PREFIX = "/opt/tacho"
CLANG = {"CC": "clang"}


@pytest.fixture(scope="module")
def clone(root):
    """With what the library needs, and no more."""
    if not (ROOT / ".git").exists():
        pytest.skip("the source is not a git checkout")
    process.run(host.require_tool("git"), "clone", "-q", ROOT.as_uri(), root / CLONE)
    root.apt("install", "binutils", "clang", "libjson-c-dev", "meson", "pkgconf")


def test_the_library_builds_with_none_of_the_commands_dependencies(root, clone):
    assert root.run("find", "/usr/include", "-name", "libelf.h", "-o", "-name", "zlib.h", "-o",
                    "-name", "curses.h", "-o", "-name", "capstone").stdout == ""
    root.run("sh", "-ec", """
        meson setup /srv/alone -Dcommand=disabled -Dwerror=true --buildtype plain
        meson install -C /srv/alone --destdir /srv/alone/installed
        """, cwd=CLONE, env=CLANG)
    installed = {path.name for path in (root / "/srv/alone/installed").rglob("*")}
    assert installed >= {"libtacho.so.0", "libtacho.a", "tacho.h", "tacho.pc", "tacho-config.cmake"}
    assert "bin" not in installed


def test_a_subproject_builds_without_them_too(root, clone):
    root.run("sh", "-ec", "meson setup /srv/parent --buildtype plain; ninja -C /srv/parent use",
             cwd="/srv/consumer", env=CLANG)
    assert root.run("/srv/parent/use").stdout == "ok\n"


@pytest.fixture(scope="module")
def installed(root, clone):
    """In a prefix of its own, with the variables of docs/install.md. The clone is then gone."""
    lists = [(root / CLONE / "scripts/packages" / name).read_text()
             for name in ("tools", "libraries")]
    root.apt("install", *re.sub("#.*", "", "\n".join(lists)).split())
    root.run("sh", "-ec", f"""
        meson setup build --prefix {PREFIX} --libdir lib -Dwerror=true
        meson install -C build
        """, cwd=CLONE, env=CLANG)
    assert "clang" in root.run("readelf", "-p", ".comment", f"{PREFIX}/bin/tacho").stdout
    shutil.rmtree(root / CLONE)
    return {
        "PATH": f"{PREFIX}/bin:/usr/bin",
        "XDG_DATA_DIRS": f"{PREFIX}/share:/usr/local/share:/usr/share",
        "PKG_CONFIG_PATH": f"{PREFIX}/lib/pkgconfig",
        "LD_LIBRARY_PATH": f"{PREFIX}/lib",
    }


class TestCommands(usage.Commands):
    pass


class TestHelp(usage.Help):
    pass


class TestLibrary(usage.Library):
    pass


def test_the_service_starts_the_installed_command(root, installed):
    root.apt("install", "man-db", "systemd")
    verified = root.run("systemd-analyze", "verify",
                        f"{PREFIX}/lib/systemd/system/tacho-serve.service", env=installed)
    assert verified.stdout + verified.stderr == ""
