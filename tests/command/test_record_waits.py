"""record --off-cpu. In the program, three threads wait for 0.4 s each."""

import re

import pytest

from support.paths import PROGRAMS
from support.recording import record, samples, stack_of

pytestmark = pytest.mark.usefixtures("unprivileged_perf_events")


def seconds_under(found, pattern):
    return sum(sample.period for sample in found
               if sample.event == "offcpu-time" and re.search(pattern, stack_of(sample))) / 1e9


@pytest.mark.parametrize("flag", ["-O2", "-fno-omit-frame-pointer", "-O0"])
def test_each_wait_has_its_stack_and_its_time(nobody, perf, program, flag):
    result = record(nobody, "--off-cpu", program("waits.c", flag))
    found = samples(perf)
    elapsed = result["run"]["elapsed_seconds"]
    for stack in ("^_start;.*main;nap;usleep", "start_thread;take_lock;.*lock",
                  "start_thread;read_pipe;.*read"):
        assert 0.25 < seconds_under(found, stack) <= elapsed, stack
    assert result["sampling"]["off_cpu_seconds"] == pytest.approx(seconds_under(found, ""))


def test_the_lock_and_the_pipe_are_named(nobody, program):
    record(nobody, "--off-cpu", program("waits.c"))
    stored = (nobody.cwd / "perf.data").read_bytes()
    for wait in (b"futex queue.lock\0", b"read (pipe)\0", b"clock_nanosleep\0"):
        assert wait in stored


def test_whole_cpus_are_refused(tacho):
    assert "-p" in tacho("record", "--off-cpu", "-a", "true", status=2).stderr


@pytest.mark.parametrize("flag", ["-O2", "-O0"])
def test_diagnose_names_the_lock_and_the_line(nobody, program, flag):
    lines = (PROGRAMS / "waits.c").read_text().splitlines()
    line = 1 + next(i for i, text in enumerate(lines) if "waits for the lock" in text)
    waits = nobody.json("diagnose", program("waits.c", flag))["waits"]
    lock = next(wait for wait in waits if wait["state"] == "lock")
    assert (lock["object"], lock["symbol"], lock["line"]) == ("queue.lock", "take_lock", line)
