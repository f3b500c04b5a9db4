"""libtacho as its users get it: built alone as a subproject, installed, and linked."""

import json
import re
import shutil

import pytest

from support import host, process
from support.paths import PROGRAMS, ROOT

CONSUMER = PROGRAMS / "library/consumer"
HEADER = (ROOT / "include/tacho.h").read_text()
PUBLIC = set(re.findall(r"^[a-z].*\b(tacho_\w+)\(.*[;,]$", HEADER, re.MULTILINE))


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """Of all packages, pkg-config knows json-c alone."""
    top = tmp_path_factory.mktemp("consumer")
    shutil.copytree(CONSUMER, top, dirs_exist_ok=True)
    (top / "subprojects").mkdir()
    (top / "subprojects/tacho").symlink_to(ROOT)
    json_c = process.run("pkg-config", "--path", "json-c").stdout.strip()
    (top / "packages").mkdir()
    shutil.copy(json_c, top / "packages")
    process.run("meson", "setup", "build", "--prefix", top / "prefix", "--libdir", "lib",
                "--buildtype", "plain", cwd=top,
                env={"PKG_CONFIG_LIBDIR": top / "packages", "CMAKE": "false"})
    process.run("meson", "install", "-C", "build", cwd=top, timeout=600)
    return top


def check_use(program, project):
    run = process.run(program, env={"TACHO_OUTPUT": "/dev/stderr", "TACHO_EVENTS": "duration_time",
                                    "LD_LIBRARY_PATH": project / "prefix/lib"})
    row, = json.loads(run.stderr)["counters"]
    assert (run.stdout, row["region"], row["calls"]) == ("ok\n", "use", 1)


def defined(*nm_arguments):
    listing = process.run("nm", "--defined-only", *nm_arguments).stdout
    return set(re.findall(r" [B-Z] (\S+)", listing))


def test_a_subproject_builds_the_library_alone(project):
    check_use(project / "build/use", project)
    assert not (project / "prefix/bin").exists()


def test_only_the_headers_functions_are_exported(project):
    assert len(PUBLIC) == 10
    assert defined("-D", project / "prefix/lib/libtacho.so") == {
        f"{name}@@TACHO_0.1" for name in PUBLIC}
    assert defined(project / "prefix/lib/libtacho.a") == PUBLIC


@pytest.mark.parametrize("static", [[], ["--static"]])
def test_a_c_program_links_by_pkg_config(project, tmp_path, static):
    flags = process.run("pkg-config", "--cflags", "--libs", *static, "tacho",
                        env={"PKG_CONFIG_PATH": project / "prefix/lib/pkgconfig"}).stdout.split()
    process.run("gcc", "-std=c99", "-Wall", "-Wextra", "-Wpedantic", "-Werror", *static,
                CONSUMER / "use.c", "-o", tmp_path / "use", *flags)
    check_use(tmp_path / "use", project)


def test_a_cpp_program_links_by_cmake_from_a_moved_tree(project, tmp_path):
    moved = shutil.copytree(project / "prefix", tmp_path / "moved", symlinks=True)
    process.run(host.require_tool("cmake"), "-G", "Ninja", "-S", CONSUMER, "-B", tmp_path / "build",
                f"-DCMAKE_PREFIX_PATH={moved}")
    process.run("ninja", "-C", tmp_path / "build")
    assert str(project) not in (tmp_path / "build/build.ninja").read_text()
    for name in ("shared", "static"):
        check_use(tmp_path / "build" / name, project)


@pytest.mark.parametrize("compiler, source", [("gcc", "use.c"), ("g++", "use.cc")])
def test_markers_compile_away(tmp_path, compiler, source):
    process.run(compiler, "-DTACHO_DISABLE", "-Wall", "-Wextra", "-Werror", f"-I{ROOT}/include",
                CONSUMER / source, "-o", tmp_path / "use")
    assert process.run(tmp_path / "use").stdout == "ok\n"


def test_each_function_has_a_manual_page(project):
    host.require_tool("scdoc")
    for name in PUBLIC:
        assert name in (project / f"prefix/share/man/man3/{name}.3").read_text()
