"""tacho is killed, ended or suspended at seeded random moments."""

import os
import random
import re
import signal
import time
from pathlib import Path

import pytest

from support import process, terminal
from support.ordeal import STATUS, Way, status_of, ways
from support.process import wait_until
from support.recording import samples
from support.results import notes

PROBES = Path("/sys/kernel/tracing/uprobe_events")
UNHARMED = re.compile(r"\.*done\n")


def pause(longest, *seed):
    time.sleep(random.Random(str(seed)).uniform(0, longest))


def makes_progress(run):
    """The workload prints a dot for every 20 turns, and the first two may be old."""
    for _ in range(3):
        assert os.read(run.streams.stdout.fileno(), 4096).strip(b".") == b""


def children_of(pid):
    return Path(f"/proc/{pid}/task/{pid}/children").read_text().split()


def check_remains(ordeal, tacho, perf, helpers):
    assert ordeal.files() <= {"perf.data", "result.json"}
    if os.access(PROBES, os.R_OK):
        assert not set(re.findall(r"tacho_(\d+)_", PROBES.read_text())) & set(helpers)
    if "perf.data" in ordeal.files():
        events = tacho.json("report", "--sort", "comm")["events"]
        assert len(samples(perf)) == sum(event["samples"] for event in events)


@pytest.mark.parametrize("way", ways(0) + ways(1) + ways(2), ids=str)
def test_the_workload_outlives_a_kill(ordeal, tacho, perf, way, request):
    with ordeal.start(way, "steady", in_step=False) as run:
        run.go()
        pause(0.4, request.node.name)
        helpers = children_of(run.tacho.pid)
        run.tacho.kill()
        assert UNHARMED.fullmatch(run.finish(-signal.SIGKILL))
    check_remains(ordeal, tacho, perf, helpers)
    if "perf.data" in ordeal.files():
        assert "unfinished" in notes(tacho.json("report", "--sort", "comm"))


@pytest.mark.parametrize("number, way", [
    *((signal.SIGTERM, way) for way in ways(3)), *((signal.SIGHUP, way) for way in ways(4))],
    ids=str)
def test_an_ending_signal_is_the_commands_and_spares_a_process(ordeal, tacho, perf, number, way):
    with ordeal.start(way, "steady", in_step=False) as run:
        run.go()
        pause(0.2, number, way)
        helpers = children_of(run.tacho.pid)
        run.tacho.send_signal(number)
        run.tacho.wait(process.TIMEOUT)
        output = run.finish()
    if way.attached:
        assert UNHARMED.fullmatch(output) and run.tacho.returncode in (0, -number)
    else:
        assert run.tacho.returncode == 128 + number and run.result()["run"]["signal"] == number
    check_remains(ordeal, tacho, perf, helpers)


@pytest.mark.parametrize("way", [*ways(5), Way("stat --per-thread"),
                                 Way("record -F 4000", True, True, True)], ids=str)
def test_the_workload_runs_on_while_tacho_is_suspended(ordeal, way):
    with ordeal.start(way, "steady") as run:
        run.go()
        pause(0.1, way)
        run.tacho.send_signal(signal.SIGTSTP)
        wait_until(lambda: status_of(run.tacho.pid)["State"] == ["T"])
        makes_progress(run)
        run.tacho.send_signal(signal.SIGCONT)
        assert UNHARMED.fullmatch(run.finish(0 if way.attached else STATUS))


def test_transfers_stay_whole_however_often_a_tracing_tacho_is_killed(ordeal, program):
    way = Way("record -F 4000", True, True, True)
    with process.start(program("transfers.c"), 60000, unprivileged=True) as workload:
        workload.stdout.readline()
        for turn in range(20):
            with process.start(*ordeal.words(way, "-p", workload.pid),
                               **ordeal.options(way)) as recorder:
                pause(0.08, turn)
                os.killpg(recorder.pid, signal.SIGKILL)
                process.finish(recorder, status=-signal.SIGKILL)
        workload.terminate()
        assert process.finish(workload).stdout == "wrong blocks 0, all sent\n"


@pytest.mark.parametrize("command", ["record", "stat"])
def test_a_kill_as_it_starts_loses_no_earlier_file(ordeal, command):
    way = Way(command)
    for turn in range(25):
        (ordeal.cwd / "perf.data").write_text("precious")
        with process.start(*ordeal.words(way, "true"), **ordeal.options(way)) as run:
            pause(0.02, turn)
            os.killpg(run.pid, signal.SIGKILL)
            process.finish(run, status=None)
        assert ordeal.files() <= {"perf.data", "perf.data.old"}
        earlier = ordeal.cwd / max(ordeal.files())
        assert earlier.read_bytes() == b"precious"
        earlier.unlink()


@pytest.mark.parametrize("command", ["stat", "record", "diagnose"])
def test_only_the_children_have_a_new_namespace(tacho, perf_events, command):
    if process.run("unshare", "--pid", "true", status=None).returncode:
        pytest.skip("this user may not make a namespace")
    # The leak check at exit needs a process, and the namespace has ended by then.
    process.run("unshare", "--pid", tacho.path, command, "--", "sh", "-c", "sleep 0.1; touch ran",
                cwd=tacho.cwd, env={"ASAN_OPTIONS": "detect_leaks=0"})
    assert (tacho.cwd / "ran").exists()
    if command == "record":
        assert (tacho.cwd / "perf.data").read_bytes().startswith(b"PERFILE2")


def test_a_kill_in_a_flush_leaves_a_whole_file(ordeal, tacho, perf):
    """The header is put as it is between a flush's first write and its last."""
    with ordeal.start(Way("record -z"), "steady") as run:
        run.go()
        path, sizes = ordeal.cwd / "perf.data", set()
        wait_until(lambda: sizes.add(path.stat().st_size) or len(sizes) > 4)
        run.tacho.send_signal(signal.SIGSTOP)
        wait_until(lambda: status_of(run.tacho.pid)["State"] == ["T"])
        with open(path, "r+b") as file:
            file.seek(72)
            file.write(bytes(32))
        run.tacho.kill()
        run.finish(-signal.SIGKILL)
    assert samples(perf)
    assert "unfinished" in notes(tacho.json("report", "--sort", "comm"))


@pytest.mark.parametrize("command, shown, given_back", [
    ("top", "tacho top", "\x1b[?1049l"), ("diagnose", "diagnosing", "\x1b[r")])
def test_a_kill_gives_the_terminal_back(tacho, perf_events, command, shown, given_back):
    """The shell stays, as the kernel hangs a terminal up when its first process ends."""
    script = ('"$@" sh -c "echo \\$PPID >pid; echo held; sleep 600"; read line; '
              'until stty -a | grep -q " icanon "; do sleep 0.05; done; stty -a')
    with terminal.start("sh", "-c", script, "sh", tacho.path, command, cwd=tacho.cwd) as screen:
        screen.expect(shown)
        wait_until(lambda: (tacho.cwd / "pid").exists() and (tacho.cwd / "pid").read_text())
        os.kill(int((tacho.cwd / "pid").read_text()), signal.SIGKILL)
        screen.expect(given_back)
        screen.expect("held")
        screen.send("\n")
        screen.expect("extproc")
        assert " icanon " in screen.output and " echo " in screen.output
