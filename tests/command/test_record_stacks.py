"""Call stacks, read by perf. The programs are optimised and keep no frame pointers."""

import pytest

from support import host, process
from support.paths import PROGRAMS
from support.recording import record, samples, share, share_under
from support.results import notes

pytestmark = pytest.mark.usefixtures("perf_events")

NO_POINTERS = "-fomit-frame-pointer"
ENTRY = r"^(_start|_dl_start_user|_*clone3?|thread_start)(;|$)"


@pytest.fixture
def stacks(program):
    return program("stacks.c", NO_POINTERS)


def in_user_code(found):
    """Without those that start or end a process, which have no stack of the program's."""
    return [sample for sample in found
            if not any("execve" in name or name == "do_exit" for name in sample.stack)]


def test_two_callers_show_ten_to_one(nobody, unprivileged_perf_events, perf, stacks):
    result = record(nobody, "-g", "-F", 4000, stacks, "thread,callers", 200)
    found = samples(perf)
    often, seldom = (share_under(found, f"work;callers;{name};leaf$")
                     for name in ("often", "seldom"))
    assert often + seldom > 95
    assert 7 < often / seldom < 14
    assert result["sampling"]["whole_stacks_percent"] >= 99


@pytest.mark.parametrize("shape, stack", [
    ("deep", "main;work;deep(;descend){201};often;leaf$"),
    ("signalled", "main;work;signalled;.*raise;.*;handler;often;leaf$"),
    ("generated", r"main;work;generated;\[unknown\];often;leaf$"),
    ("library", "main;work;library"),
])
def test_stacks_are_right_and_whole(tacho, perf, stacks, shape, stack):
    record(tacho, "-g", "-F", 2000, stacks, shape, 100)
    found = in_user_code(samples(perf))
    assert share_under(found, ENTRY) >= 99
    assert share_under(found, stack) > 90


def test_a_large_untouched_frame_is_passed(tacho, perf, stacks):
    record(tacho, "-g", stacks, "large", 300)
    found = [sample for sample in samples(perf) if sample.stack[0] == "leaf"]
    later = found[len(found) // 2:]
    assert share_under(later, "^_start;.*main;work;large;often;leaf$") >= 99


def test_stacks_that_are_cut_short_are_counted(tacho, stacks):
    result = record(tacho, "-g", "-F", 2000, stacks, "huge", 100)
    assert result["sampling"]["whole_stacks_percent"] < 10
    assert "of the stacks reach their thread's entry" in notes(result)
    assert notes(tacho.json("report")).count("reach their thread's entry") == 1


def test_cpp_stacks_are_whole(tacho, perf, program):
    record(tacho, "-g", program("stacks.cc", NO_POINTERS))
    assert share_under(in_user_code(samples(perf)), ENTRY) >= 99


def test_rust_stacks_are_whole(tacho, perf):
    process.run(host.require_tool("rustc"), "-O", "-o", "app", PROGRAMS / "stacks.rs",
                cwd=tacho.cwd)
    record(tacho, "-g", "./app")
    assert share_under(in_user_code(samples(perf)), ENTRY) >= 99


def test_rules_in_debug_frame_serve_too(tacho, perf, program):
    record(tacho, "-g", program("stacks.c", NO_POINTERS, "-fno-asynchronous-unwind-tables",
                                "-fno-unwind-tables"), "callers", 60)
    assert share_under(samples(perf), "main;work;callers;(often|seldom);leaf$") > 90


def test_frame_pointers_are_left_to_the_kernel(tacho, perf, program):
    record(tacho, "--call-graph", "fp", program("stacks.c", "-O0"), "callers", 20)
    assert share_under(samples(perf), "main;work;callers;(often|seldom);leaf$") > 85


def test_perf_unwinds_the_copies_of_dwarf_mode(tacho, perf, stacks):
    record(tacho, "--call-graph", "dwarf,4096", stacks, "callers", 40)
    assert "sample_stack_user: 4096" in perf("evlist", "-v").stdout
    assert share_under(samples(perf), "main;work;callers;(often|seldom);leaf$") > 85


def test_a_compressed_recording_is_smaller_and_whole(tacho, perf, stacks):
    result = record(tacho, "-g", "-z", stacks, "deep", 100)
    found = samples(perf)
    assert len(found) == result["sampling"]["samples"]
    assert share(found, lambda sample: len(sample.stack) > 200) > 90
    assert result["file"]["bytes"] < sum(8 * len(sample.stack) for sample in found) / 5


@pytest.mark.parametrize("mode, message", [
    ("pointers", "unwind fp dwarf lbr"), ("dwarf,70000", "65528"), ("lbr,8", "no size")])
def test_a_bad_mode_is_refused(tacho, mode, message):
    assert message in tacho("record", "--call-graph", mode, "true", status=2).stderr
