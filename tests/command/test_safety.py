"""What docs/security.md promises to root, on files that `nobody` has prepared."""

import os
import pwd
import shutil
import stat

import pytest

from support import perf_data, process
from support.command import Command
from support.paths import PROGRAMS
from support.samples import Calls, Samples
from support.tables import intel_tree
from support.toy_profile import toy

SECRET = "".join(f"secret {number}\n" for number in range(50))
NOBODY = pwd.getpwnam("nobody")

pytestmark = pytest.mark.skipif(os.geteuid() != 0, reason="only root can act as two users")


def give_away(*paths):
    for path in paths:
        os.chown(path, NOBODY.pw_uid, NOBODY.pw_gid, follow_symlinks=False)
    return paths[0]


def plant(link, target):
    link.parent.mkdir(parents=True, exist_ok=True)
    link.symlink_to(target)
    return give_away(link)


@pytest.fixture(autouse=True)
def with_tables(built):
    built("tacho-tables")


@pytest.fixture
def vault(workdir):
    """A directory of root's, in which nothing may change."""
    directory = workdir / "vault"
    directory.mkdir(0o700)
    (directory / "key").write_text(SECRET)
    yield directory
    assert {path.name: path.read_text() for path in directory.iterdir()} == {"key": SECRET}


@pytest.fixture
def writers(workdir):
    """The words of each command that writes, but for the path."""
    toy(workdir, {"main": 1})
    return {
        "stat": lambda path: ("stat", "-o", path, "true"),
        "report": lambda path: ("report", "-o", path),
        "record": lambda path: ("record", "-o", path, "true"),
        "pack": lambda path: ("pack", "-o", path),
        "tables": lambda path: ("tables", "pack", "--all", "-o", path),
    }


@pytest.mark.parametrize("command", ["stat", "report", "record", "pack", "tables"])
def test_no_planted_link_is_followed(tacho, writers, vault, workdir, command):
    env = {"XDG_CACHE_HOME": workdir / "cache"}
    if command == "tables":
        tacho("tables", "install", intel_tree(workdir / "perfmon"), env=env)
    plant(workdir / "file", vault / "key")
    plant(workdir / "dangling", vault / "new")
    plant(workdir / "directory", vault)
    (workdir / "mine").symlink_to("file")
    for path in ("file", "dangling", "mine", "directory/key", "directory/new"):
        said = tacho(*writers[command](path), status=125, env=env).stderr
        assert "a link that another user made" in said or command == "record" and "regular" in said


@pytest.mark.parametrize("command", ["stat", "record", "pack"])
def test_a_users_link_to_their_own_directory_is_followed(tacho, writers, workdir, command):
    (workdir / "theirs").mkdir()
    plant(workdir / "link", give_away(workdir / "theirs"))
    tacho(*writers[command]("link/out"))
    assert (workdir / "theirs/out").stat().st_size


def test_hard_links_and_fifos_that_may_be_planted(tacho, writers, vault, workdir):
    os.link(vault / "key", workdir / "hard")
    os.mkfifo(workdir / "fifo")
    give_away(workdir / "fifo")
    assert "hard link" in tacho("report", "-o", "hard", status=125).stderr
    assert "FIFO" in tacho("report", "-o", "fifo", status=125, timeout=30).stderr
    tacho("pack", "-o", "hard")


@pytest.mark.parametrize("user", ["tacho", "nobody"])
def test_ones_own_link_and_fifo_and_standard_output_work(request, workdir, user):
    tacho = request.getfixturevalue(user)
    toy(workdir, {"main": 1})
    shown = tacho("report").stdout
    shell = Command("sh", workdir, unprivileged=user == "nobody")
    assert shell("-ec", """ln -s target link; mkfifo fifo
        "$0" report -o link; cat target
        "$0" report -o fifo & cat fifo
        "$0" report -o /dev/stdout | cat
        "$0" report -o /dev/fd/3 3>&1 | cat
        "$0" report -o /dev/null""", tacho.path).stdout == 4 * shown


def test_a_recording_is_a_new_file_for_its_owner_alone(tacho, vault, workdir):
    (workdir / "perf.data").write_text("earlier")
    give_away(workdir / "perf.data").chmod(0o666)
    plant(workdir / "perf.data.old", vault / "key")
    tacho("record", "true", umask=0)
    tacho("pack", umask=0)
    for name in ("perf.data", "perf.data.packed"):
        about = (workdir / name).stat()
        assert (about.st_uid, stat.S_IMODE(about.st_mode)) == (0, 0o600)
    assert (workdir / "perf.data.old").read_text() == "earlier"


@pytest.mark.parametrize("link, refused", [
    ("tacho", True), ("tacho/tables", True), ("tacho/tables/intel-perfmon", True),
    ("tacho/tables.new", False), ("tacho/tables.new/left", False),
    ("tacho/tables/intel-perfmon/mapfile.csv", False)])
def test_the_store_of_tables(tacho, vault, workdir, link, refused):
    plant(workdir / "cache" / link, vault / "key" if link.endswith(".csv") else vault)
    said = tacho("tables", "install", intel_tree(workdir / "perfmon"), status=125 * refused,
                 env={"XDG_CACHE_HOME": workdir / "cache"}).stderr
    assert ("another user" in said) == refused


@pytest.mark.parametrize("path", ["file", "directory/key", "directory/new"])
def test_the_librarys_output(built, vault, workdir, path):
    plant(workdir / "file", vault / "key")
    plant(workdir / "directory", vault)
    marked = Command(built("tests/programs/library/marked"), workdir)
    assert "another user" in marked("spins", env={"TACHO_OUTPUT": path, "TACHO_VERBOSE": 1}).stderr


def test_a_swapped_temporary_directory_is_not_emptied(tacho, vault, workdir):
    swap = f'mv "$TACHO_COLLECT" moved && ln -s {vault} "$TACHO_COLLECT"'
    tacho("stat", "sh", "-c", swap, env={"TMPDIR": workdir})
    assert (workdir / "moved").is_dir()


def build(workdir, *flags, source="plain.c"):
    """A program whose debug information names `source`, and perf.data with its samples."""
    text = (PROGRAMS / "symbols/plain.c").read_text()
    (workdir / "built.c").write_text(f'#line 1 "{source}"\n{text}')
    process.run("gcc", "-O2", "-g", *flags, "-c", "built.c", cwd=workdir)
    process.run("gcc", "built.o", "-o", "plain", cwd=workdir)
    Calls(workdir / "plain").fill(Samples(workdir / "plain", stacks=True)).save(
        workdir / "perf.data")


def shown_by(tacho):
    """Whether the secret is in an annotation; a pack must agree."""
    shown = "secret" in tacho("annotate").stdout
    assert ('"source"' in tacho("pack", "--format", "json").stdout) == shown
    return shown


@pytest.mark.parametrize("theirs", ["plain", "perf.data"])
def test_only_their_source_is_shown(tacho, workdir, theirs):
    source = workdir / "tree/a.c"
    source.parent.mkdir()
    source.write_text(SECRET)
    build(workdir, source=source)
    source.chmod(0o600)
    assert shown_by(tacho)

    give_away(workdir / theirs)
    assert not shown_by(tacho)
    assert f"no text of {source}" in str(tacho.json("annotate")["notes"])
    source.chmod(0o644)
    assert shown_by(tacho)
    source.parent.chmod(0o700)
    assert not shown_by(tacho)
    give_away(source).chmod(0o600)
    assert shown_by(tacho)

    # Anyone can read this one, but it is no source code.
    (workdir / "passwd").write_text(SECRET)
    source.unlink()
    plant(source, workdir / "passwd")
    assert not shown_by(tacho)


def test_a_packed_program_names_only_source_code(tacho, vault, workdir):
    build(workdir, source=vault / "key")
    tacho("pack", "--no-source")
    shown = tacho("annotate", "-i", "perf.data.packed").stdout
    assert "hidden" in shown and "secret" not in shown


def test_a_jit_map_is_no_link(tacho, vault, workdir):
    toy(workdir, {"main": 1})
    (workdir / "tmp/perf-7.map").unlink()
    plant(workdir / "tmp/perf-7.map", vault / "key")
    assert "jit-map" not in tacho("pack", "--symfs", ".", "--format", "json").stdout


@pytest.mark.parametrize("name", [
    "plain", "plain.c", "plain.debug", "built.dwo", "shared", "onward"])
def test_no_fifo_is_opened(tacho, workdir, name):
    build(workdir, "-gsplit-dwarf")
    (workdir / "link").write_bytes(f"{workdir}/{name}\0".encode() + bytes(20))
    prepare = {
        "plain.debug": "objcopy --only-keep-debug plain plain.debug; "
                       "objcopy -S --add-gnu-debuglink=plain.debug plain",
        "shared": "objcopy --add-section .gnu_debugaltlink=link plain",
        "onward": "objcopy --add-section .gnu_debugaltlink=link built.dwo",
    }
    process.run("sh", "-ec", f"{prepare.get(name, ':')}; rm -f {name}", cwd=workdir)
    os.mkfifo(workdir / name)
    # This waits until someone opens the other end.
    with process.start("sh", "-c", f"echo; : > {name}", cwd=workdir) as writer:
        writer.stdout.readline()
        tacho("annotate", timeout=60, status=None)
        tacho("report", "--sort", "srcline", timeout=60)
        assert writer.poll() is None


def test_no_file_of_the_kernel_is_read_as_source(tacho, workdir):
    build(workdir, source="/proc/self/status")
    shown = tacho.json("annotate")["functions"][0]["source"]
    assert shown and {row["text"] for row in shown} == {None}


@pytest.mark.parametrize("command", ["report", "stat"])
def test_a_device_is_no_input(tacho, workdir, command):
    plant(workdir / "perf.data", "/dev/zero")
    assert "it is a device" in tacho(command, "-i", "perf.data", status=125).stderr


def test_nothing_that_a_recording_names_is_run(tacho, workdir):
    trap = workdir / "trap"
    trap.write_text(f"#!/bin/sh\n: > {workdir}/ran\n")
    trap.chmod(0o755)
    made = perf_data.Recording()
    made.event("cycles")
    for pid, name in enumerate([str(trap), f"/$({trap})", f"/a; {trap}", f"/`{trap}`"], 7):
        made.name(pid, name)
        made.map(pid, name, 0x400000)
        made.sample(pid, 0x400010)
    (workdir / "perf.data").write_bytes(made.file())
    for name in ("objdump", "addr2line", "perf", "less", "sh", "c++filt"):
        shutil.copy(trap, workdir / name)
    for command in ("report", "annotate", "script", "pack"):
        tacho(command, env={"PATH": workdir, "PAGER": trap}, status=None)
    assert not (workdir / "ran").exists()
