"""-p on a process that has children already."""

import contextlib
import sys
from pathlib import Path

import pytest

from support import process
from support.command import Command
from support.recording import summary
from support.results import notes

PR_SET_DUMPABLE = 4


def denying(program, tacho):
    """Runs tacho's words where perf events are denied."""
    if Path("/proc/sys/kernel/yama").exists():
        pytest.skip("Yama may forbid attaching")
    wrapper = Command(program("without_perf.c"), tacho.cwd, unprivileged=True)
    return lambda *words: wrapper(tacho.path, *words)


@contextlib.contextmanager
def python(script, **options):
    """A process that has printed its first line."""
    with process.start(sys.executable, "-uSc", f"import os, signal, time\n{script}",
                       **options) as parent:
        parent.stdout.readline()
        yield parent


def test_a_diagnosis_ends_with_the_process_and_not_with_its_children(tacho):
    script = """
signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR1])
if not os.fork(): time.sleep(600)
print()
signal.sigwait([signal.SIGUSR1])"""
    with python(script) as parent:
        result = tacho.json("diagnose", "-p", parent.pid, "--duration", 10,
                            "sh", "-c", f"kill -USR1 {parent.pid}; exec sleep 600")
    assert result["run"]["ended"] == "exited"


@pytest.mark.parametrize("events", ["allowed", "denied"])
@pytest.mark.parametrize("child", ["private", "zombie"])
def test_a_child_that_cannot_be_sampled_costs_no_other_samples(nobody, program, child, events,
                                                               unprivileged_perf_events):
    start = {
        "private": f"""
if not os.fork():
    import ctypes
    ctypes.CDLL(None).prctl({PR_SET_DUMPABLE}, 0)
    print()
    time.sleep(600)""",
        "zombie": """
os.waitid(os.P_PID, os.fork() or os._exit(0), os.WEXITED | os.WNOWAIT)
print()""",
    }
    run = nobody if events == "allowed" else denying(program, nobody)
    with python(f"{start[child]}\nwhile True: pass", unprivileged=True) as parent:
        result = summary(run("diagnose", "--format", "json", "-p", parent.pid,
                             "--duration", 0.3).stdout)
    assert result.get("profile"), notes(result)


def test_a_deep_diagnosis_outlasts_a_worker(sim, program):
    """One ends in each of the runs."""
    script = f"for i in $(seq 30); do sleep ${{i}}e-1 & done; {program('burn.c')} 60000; :"
    with process.start("sh", "-c", script) as server:
        server.stdout.readline()
        result = sim("zen4").json("diagnose", "--deep", "-p", server.pid, "--duration", 0.3)
    assert "not followed further" not in notes(result)


@pytest.fixture
def reaping():
    """The words for a run in which a process only reaps a child that used 0.5 s before it."""
    script = """
child = os.fork()
if not child:
    while time.process_time() < 0.5: pass
    print(os.getpid(), file=open("child", "w"), flush=True)
    print()
    time.sleep(600)
os.wait()
while True: time.sleep(0.01)"""

    @contextlib.contextmanager
    def start(directory):
        with python(script, cwd=directory, unprivileged=True) as parent:
            yield "-p", parent.pid, "sh", "-c", "kill $(cat child); sleep 0.3"
    return start


def test_a_childs_time_from_before_is_not_missing_from_the_samples(nobody, program, reaping):
    with reaping(nobody.cwd) as words:
        result = summary(denying(program, nobody)("record", "--format", "json", *words).stderr)
    assert (result["sampling"].get("cpu_seconds") or 0) < 0.25


def test_a_childs_time_from_before_is_not_missing_from_the_counts(tacho, perf_events, reaping):
    with reaping(tacho.cwd) as words:
        assert "no thread's counts" not in notes(tacho.json("stat", "--per-thread", *words))
