"""The static executable, alone in a root with /proc and /sys, and on an old kernel."""

import json
import os
import platform
import shutil
import tarfile
import zipfile

import pytest

from support import process, server, window
from support.command import Command
from support.paths import BUILD, ROOT
from support.results import findings
from support.samples import disassemble
from support.static import assert_static
from support.tables import SKYLAKE, intel_tree

ENTER = """#!/bin/sh
exec unshare --mount sh -ec '
    mount --rbind /proc proc
    mount --rbind /sys sys
    exec env -i PATH=/ HOME=/ TERM="$TERM" "$(command -v chroot)" --userspec={0}:{0} . "$@"' sh "$@"
"""
USERS = {"root": 0, "nobody": 65534}


class Alone(Command):
    """tacho, in a root that is also its working directory."""

    def __init__(self, script, root, *before):
        super().__init__(script, root)
        self._before = [*before, "tacho"]

    def __call__(self, *args, **options):
        return super().__call__(*self._before, *args, **options)

    def start(self, *args, **options):
        return super().start(*self._before, *args, **options)

    def terminal(self, *args, **options):
        return super().terminal(*self._before, *args, **options)

    def after(self, *programs):
        """The same, started through these programs of the root."""
        return Alone(self.path, self.cwd, *programs)

    def json(self, command, *args, **options):
        self(*command.split(), "--format", "json", "-o", "result.json", *args, **options)
        return json.loads((self.cwd / "result.json").read_text())


@pytest.fixture(scope="module")
def static(built):
    if not (BUILD / "static/tacho").exists():
        pytest.skip("this build has no static executable: see docs/static.md")
    return built("static/tacho")


@pytest.fixture
def add(program, workdir):
    """add("burn.c") puts a static workload in the root, and gives its path there."""
    return lambda name: "/" + os.path.basename(shutil.copy(program(name, "-static"), workdir))


@pytest.fixture
def enter(static, workdir, tmp_path):
    if os.geteuid() != 0 or process.run("unshare", "--mount", "true", status=None).returncode:
        pytest.skip("making an empty root needs root, and a mount namespace")
    shutil.copy(static, workdir)
    for name in ("proc", "sys"):
        (workdir / name).mkdir()

    def as_user(user):
        script = tmp_path / user
        script.write_text(ENTER.format(USERS[user]))
        script.chmod(0o755)
        return Alone(script, workdir)
    return as_user


@pytest.fixture(params=USERS)
def alone(request, enter):
    return enter(request.param)


@pytest.fixture
def old(enter, add):
    """As nobody, with the system calls of Linux 3.10."""
    return enter("nobody").after(add("old_kernel.c"))


def test_it_is_static(static):
    assert_static(static, {"x86_64": "X86-64", "aarch64": "AArch64"}[platform.machine()])


def test_every_command_is_there(alone, tacho):
    assert alone("--help").stdout == tacho("--help").stdout
    assert "task-clock" in alone("list").stdout
    assert "Perf events" in alone("doctor", status=None).stdout


def check_diagnose(tacho, add):
    result = tacho.json("diagnose", add("two_loops.c"), 400)
    assert "first" in json.dumps(result["code"])


def check_stat(tacho, add):
    counters = tacho.json("stat", "-e", "task-clock", add("burn.c"), 50)["counters"]
    assert counters[0]["quality"] == "measured" and counters[0]["value"] >= 45


def test_diagnose_and_stat(alone, add, unprivileged_perf_events):
    check_diagnose(alone, add)
    check_stat(alone, add)


def listing(result):
    return [{**row, "text": None} for row in result["functions"][0]["instructions"]]


def test_a_recording_reads_as_with_the_ordinary_build(alone, add, tacho, workdir,
                                                      unprivileged_perf_events):
    path = add("two_loops.c")
    alone("record", "-g", path, 100)
    alone("pack", "-o", "packed.data")
    ours, theirs = (each.json("report", "-i", "packed.data") for each in (alone, tacho))
    assert ours["profile"] == theirs["profile"]
    assert '"first"' in json.dumps(ours["profile"])
    assert alone("script").stdout.count(" first") > 0

    ours, theirs = (each.json("annotate", "-i", "packed.data", "first") for each in (alone, tacho))
    assert listing(ours) == listing(theirs)
    expected = disassemble(workdir / path[1:], "first")
    texts = [row["text"] for row in ours["functions"][0]["instructions"]]
    assert len(texts) == len(expected)
    for text, objdumps in zip(texts, expected.values()):
        assert text[:3] == objdumps[:3] or "nop" in text


@pytest.mark.skipif(platform.machine() != "x86_64", reason="the workload is x86-64's")
def test_an_instruction_that_capstone_lacks_keeps_its_place(enter, add, tacho,
                                                            unprivileged_perf_events):
    alone = enter("root")
    alone("record", add("half_precision.c"))
    alone("pack", "-o", "packed.data")
    ours, theirs = (each.json("annotate", "-i", "packed.data", "main") for each in (alone, tacho))
    assert listing(ours) == listing(theirs)
    assert ".byte 0x62,0xf5,0x74,0x48,0x58,0xc2" in json.dumps(ours["functions"])
    assert "vaddph" in json.dumps(theirs["functions"])
    assert ["shown as numbers" in json.dumps(each["notes"]) for each in (ours, theirs)] == [
        True, False]


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="it needs two CPUs")
def test_mem_sharing(alone, add, unprivileged_perf_events):
    path = add(ROOT / "examples/false-sharing.c")
    # Samples can miss contention, as when a host runs both virtual CPUs on one core.
    runs = (alone.json("mem sharing", "--source", "decoded", path) for _ in range(6))
    assert any(findings(result, "false-sharing") for result in runs)


def check_serve(tacho, listen="127.0.0.1:0"):
    with server.serving(tacho, listen=listen) as running:
        running.wait(2)
        assert running.metrics().samples
        assert "<html" in running.request("/").text
        return running.address[0]


def test_serve(alone):
    assert check_serve(alone, "localhost:0") == "127.0.0.1"


def test_serve_says_that_it_looks_up_no_names(enter):
    assert "give an IP address" in enter("nobody")("serve", "--listen", "db1:0", status=None).stderr


def origins(tacho):
    return [row["origin"] for row in tacho.json("tables", "--cpu-id", SKYLAKE)["table_sources"]]


def test_tables_go_in_and_out(alone, tacho, built, workdir, tmp_path):
    built("tacho-tables")
    cache = {"XDG_CACHE_HOME": tmp_path / "cache"}
    tacho("tables", "install", intel_tree(workdir / "tree"), env=cache)
    tacho("tables", "pack", "--all", "carried.tar.gz", env=cache)
    assert origins(alone) == ["built-in"]
    alone("tables", "install", "carried.tar.gz")
    assert origins(alone) == ["intel", "built-in"]

    alone("tables", "install", "tree")
    alone("tables", "pack", "--all", "again.tar.gz")
    with tarfile.open(workdir / "carried.tar.gz") as first, \
            tarfile.open(workdir / "again.tar.gz") as second:
        assert [(entry.name, first.extractfile(entry).read()) for entry in first] == [
            (entry.name, second.extractfile(entry).read()) for entry in second]


def test_an_encrypted_zip_is_refused(enter, workdir):
    entry = zipfile.ZipInfo("mapfile.csv")
    entry.extra = bytes.fromhex("0199 0700 0200 4145 03 0000")  # WinZip's AES-256
    with zipfile.ZipFile(workdir / "locked.zip", "w") as archive:
        archive.writestr(entry, "x" * 64)
    data = bytearray((workdir / "locked.zip").read_bytes())
    for flags in (6, data.index(b"PK\1\2") + 8):
        data[flags:flags + 4] = b"\1\0\x63\0"  # encrypted, by method 99
    (workdir / "locked.zip").write_bytes(data)
    assert "assphrase" in enter("nobody")("tables", "install", "locked.zip", status=125).stderr


def test_downloads_are_refused_with_a_remedy(enter, add, workdir, unprivileged_perf_events):
    tacho = enter("nobody")
    said = " ".join(tacho("tables", "fetch", "--cpu-id", SKYLAKE, "--mirror", "file:///tree",
                          status=125).stderr.split())
    assert "cannot download" in said and f"--cpu-id {SKYLAKE}" in said
    path = add("two_loops.c")
    tacho("record", path, 100)
    (workdir / path[1:]).unlink()
    assert "cannot download" in json.dumps(tacho.json("report", "--debuginfod")["notes"])


@pytest.mark.parametrize("user, term", [("root", "xterm-256color"), ("nobody", "tmux-256color"),
                                        ("nobody", "foot")])
def test_the_browser_needs_no_terminfo_or_locale(enter, add, workdir, user, term,
                                                 unprivileged_perf_events):
    tacho = enter(user)
    (workdir / add("two_loops.c")[1:]).rename(workdir / "計測é")
    tacho("record", "/計測é", 100)
    with tacho.terminal("report", env={"TERM": term}) as screen:
        screen.expect("first")
        screen.send("q")
        shown = screen.finish()
    assert "\x1b[?1049h" in shown and "計測é" in shown
    with tacho.terminal("report", env={"TERM": "dumb"}) as screen:
        assert "\x1b[?1049h" not in screen.finish()


def test_the_screen_is_the_ordinary_builds(enter, add, tacho, workdir, unprivileged_perf_events):
    alone = enter("root")
    (workdir / add("two_loops.c")[1:]).rename(workdir / "計測é")
    alone("record", "-e", "cpu-clock:u", "/計測é", 100)
    alone("pack", "-o", "packed.data")
    screens = []
    for command in ((alone, "tacho"), (tacho,)):
        with window.start(*command, "report", "-i", "packed.data") as screen:
            screens.append(screen.expect(r"(?s)first.*計測é.*quit", coloured=True))
    assert screens[0] == screens[1]


def test_top_holds_the_output_without_tmp_or_dev(enter, add, unprivileged_perf_events):
    with enter("nobody").terminal("top", add("burn.c"), 100) as screen:
        shown = screen.finish()
    assert shown.index("\x1b[?1049l") < shown.index("ready")


def test_the_main_commands_work_on_an_old_kernel(old, add, workdir, unprivileged_perf_events):
    (workdir / "tmp").mkdir()
    (workdir / "tmp").chmod(0o1777)
    check_diagnose(old, add)
    check_stat(old, add)
    check_serve(old)
    old("tables", "install", intel_tree(workdir / "tree").name)
    assert origins(old) == ["intel", "built-in"]

    path = add("two_loops.c")
    old("record", "-g", path, 100)
    old("pack", "-o", "packed.data")
    (workdir / path[1:]).unlink()
    assert "first" in old("report", "-i", "packed.data").stdout


def test_an_old_kernel_tells_a_named_pipe_from_a_disk(old, add, workdir):
    os.mkfifo(workdir / "fifo", 0o666)
    (workdir / "fifo").chmod(0o666)
    result = old.json("diagnose", add("read_fifo.c"), "fifo")
    assert [wait["state"] for wait in result["waits"] if wait["call"] == "read"] == ["pipe"]


def test_an_old_kernel_without_perf_events_leaves_the_workload_running(old, add):
    tacho = old.after(add("old_kernel.c"), add("without_perf.c"))
    assert "ready" in tacho("diagnose", add("burn.c"), 100, timeout=60).stdout
