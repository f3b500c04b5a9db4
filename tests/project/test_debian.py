"""debian/ agrees with the rest of the source. tests/install builds and uses the packages."""

import re

from support.paths import ROOT


def read(name):
    return re.sub("(?m)^#.*", "", (ROOT / name).read_text())


def test_the_version_is_the_projects():
    version = re.search(r"^  version: '(.*)'", read("meson.build"), re.MULTILINE)[1]
    assert read("debian/changelog").startswith(f"tacho ({version}) ")


def test_the_build_depends_on_what_the_scripts_install():
    field = re.search(r"Build-Depends:((\n .*)+)", read("debian/control"))[1]
    listed = (read("scripts/packages/tools") + read("scripts/packages/libraries")).split()
    # Any Debian build has the first two, meson brings the third, and the last is for static links.
    assert set(listed) - set(re.findall(r"[\w+-]+", field)) == {
        "gcc", "libc6-dev", "ninja-build", "libbz2-dev"}
