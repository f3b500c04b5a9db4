"""A target that execs, daemonises, stops or dies."""

import contextlib
import os
import select
import signal

import pytest

from support import process
from support.ordeal import STATUS, Way, status_of, ways
from support.process import wait_until
from support.recording import samples

# The workload spends 40 ms in before(), and 60 ms in after().
BOTH_MS = 100


def check_result(run):
    if run.way.command != "serve":
        assert run.result()["run"]["ended"] == "exited"


@pytest.mark.parametrize("mode, way", [(mode, way) for turn, mode in
                                       enumerate(["exec", "thread-exec"]) for way in ways(turn)],
                         ids=str)
def test_it_is_followed_through_an_exec(ordeal, perf, mode, way):
    run = ordeal.run(way, mode)
    check_result(run)
    if way.command.startswith("record"):
        assert "after" in {sample.stack[0] for sample in samples(perf) if sample.stack}
    if way.command.startswith("stat") and not (way.attached and "--per-thread" in way.command):
        clocks = [row for row in run.result()["counters"]
                  if row["event"] == "task-clock" and not row.get("region")]
        assert sum(row["value"] or 0 for row in clocks) > 0.9 * BOTH_MS or (
            "estimated" in {row["quality"] for row in clocks})


@pytest.mark.parametrize("way", ways(2), ids=str)
def test_a_daemon_runs_on(ordeal, way):
    with ordeal.start(way, "daemon") as run:
        run.go()
        assert run.finish(0) == "done\n"
    check_result(run)


@pytest.mark.parametrize("command", ["diagnose", "record", "top", "mem sharing"])
def test_what_outlives_the_command_is_named(ordeal, command):
    words = ordeal.words(Way(command), "--format", "json", "sh", "-c",
                         "sleep 600 >/dev/null 2>&1 & echo $!")
    done = process.run(*words, cwd=ordeal.cwd)
    assert f"-p {done.stdout.strip()}" in done.stderr


@pytest.mark.parametrize("way", ways(3), ids=str)
def test_a_target_that_stops_goes_on_when_it_is_continued(ordeal, way):
    with ordeal.start(way, "stop") as run:
        run.go()
        wait_until(lambda: status_of(run.pid)["State"] in (["T"], ["t"]))
        # A tracer's brief stop looks the same, so this may come too early the first time.
        while not select.select([run.streams.stdout], [], [], 0.05)[0]:
            with contextlib.suppress(ProcessLookupError):
                os.kill(run.pid, signal.SIGCONT)
        assert run.finish(0 if way.attached else STATUS) == "done\n"
    check_result(run)


@pytest.mark.parametrize("way", ways(4), ids=str)
def test_a_target_that_is_killed_is_reported(ordeal, way):
    with ordeal.start(way, "crash") as run:
        run.go()
        assert run.finish(0 if way.attached else 128 + signal.SIGKILL) == ""
    check_result(run)
