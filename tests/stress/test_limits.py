"""Few descriptors, little locked memory, a full disk and a closed pipe."""

import os
import re
import resource
import subprocess

import pytest

from support import process
from support.ordeal import STATUS, Way, ways
from support.recording import samples
from support.results import notes

FAILED = 125
PROBE = ["sh", "-c", "ls /proc/self/fd; cat /proc/self/limits; grep ^Sig[BI] /proc/self/status"]
REPORTERS = ["diagnose", "stat", "stat --per-thread", "stat --function touch", "stat -I 20",
             "top -g", "mem sharing"]


def limit(kind, soft, hard=None):
    return lambda: resource.setrlimit(kind, (soft, soft if hard is None else hard))


@pytest.mark.parametrize("way", [way._replace(attached=False) for way in ways(5)
                                 if way.command not in ("serve", "stat --function touch")], ids=str)
def test_the_command_gets_the_limits_descriptors_and_signals_that_tacho_got(ordeal, way):
    options = ordeal.options(way, preexec_fn=limit(resource.RLIMIT_NOFILE, 20, 256))
    assert (process.run(*ordeal.words(way, *PROBE), **options).stdout ==
            process.run(*PROBE, **options).stdout)


def test_the_hooks_get_the_limit_that_tacho_got(tacho):
    done = tacho("stat", "-r2", "--pre", "ulimit -n", "--post", "ulimit -n", "true",
                 preexec_fn=limit(resource.RLIMIT_NOFILE, 100, 256))
    assert done.stdout.split() == ["100"] * 4


@pytest.mark.parametrize("way", [way._replace(attached=True) for way in ways(6)], ids=str)
def test_too_few_descriptors_are_named_and_the_advice_works(ordeal, way):
    with process.start(ordeal.program, "threads", 100, **ordeal.options(way)) as workload:
        workload.stdout.readline()
        listen = ["--listen", "127.0.0.1:0"] * (way.command == "serve")
        words = ordeal.words(way, *listen, "-p", workload.pid, "--duration", 0.05)

        def run_with(descriptors):
            done = process.run(*words, **ordeal.options(
                way, status=None, preexec_fn=limit(resource.RLIMIT_NOFILE, descriptors)))
            assert done.returncode in (0, FAILED), done.stderr
            return " ".join((done.stdout + done.stderr).split())

        said = run_with(40)
        assert "ulimit -n" in said or "--nofile" in said or way.denied
        # diagnose opens events twice, and learns what the second need once the first are open.
        for _ in range(1 + (way.command == "diagnose")):
            said = run_with(max(map(int, re.findall(r"--nofile=(\d+)", said)), default=2048))
        assert not re.search("descriptors|open files", said)
        assert process.finish(workload, status=STATUS).stdout == "done\n"


@pytest.mark.parametrize("descriptors", range(6, 20))
def test_the_last_descriptors_give_no_false_cause(ordeal, descriptors):
    way = Way("diagnose", denied=descriptors % 3 == 0)
    done = process.run(*ordeal.words(way, ordeal.program, "after"), **ordeal.options(
        way, status=None, preexec_fn=limit(resource.RLIMIT_NOFILE, descriptors)))
    assert (done.returncode, done.stdout) == (STATUS, "done\n") or (
        done.returncode == FAILED and "ulimit -n" in done.stderr), done.stderr


def test_threads_past_the_descriptors_run_and_are_owned_up_to(ordeal):
    for command in ("stat --per-thread", "stat --function touch"):
        run = ordeal.run(Way(f"{command} -e page-faults"), "threads", 200,
                         preexec_fn=limit(resource.RLIMIT_NOFILE, 64))
        assert "threads were not counted" in notes(run.result())
        assert "ulimit -n" in notes(run.result())


@pytest.mark.parametrize("command", ["diagnose", "record -g --off-cpu", "top -g", "mem sharing"])
def test_without_locked_memory_it_samples_or_says_why_not(ordeal, command):
    """What the kernel grants beside the limit is shared by all that this user runs."""
    way = Way(command, unprivileged=True)
    done = process.run(*ordeal.words(way, ordeal.program, "after"), **ordeal.options(
        way, status=None, preexec_fn=limit(resource.RLIMIT_MEMLOCK, 0)))
    if done.returncode == STATUS:
        assert done.stdout == "done\n"
        assert re.search(r"[1-9]\d* samples|ulimit -l", done.stderr)
    else:
        assert (done.returncode, done.stdout) == (FAILED, "") and "ulimit -l" in done.stderr


def fail_beside_the_workload(ordeal, way, **options):
    """Gives what tacho said as it failed."""
    with ordeal.start(way, "exec", **options) as run:
        run.go()
        assert run.finish(FAILED) == "done\n"
    return run.stderr


@pytest.mark.parametrize("way", ways(7, REPORTERS), ids=str)
def test_a_report_meets_a_full_disk(ordeal, way):
    stderr = fail_beside_the_workload(ordeal, way, output=["-o", "/dev/full"])
    assert "No space left on device" in stderr and "free some space" in stderr


@pytest.mark.parametrize("way", ways(0, REPORTERS), ids=str)
def test_a_report_meets_the_limit_on_file_size(ordeal, way):
    stderr = fail_beside_the_workload(ordeal, way, preexec_fn=limit(resource.RLIMIT_FSIZE, 100))
    assert "result.json: File too large" in stderr and "ulimit -f" in stderr


@pytest.mark.parametrize("way", [way._replace(attached=False) for way in ways(1)[:-1]], ids=str)
def test_a_closed_pipe_takes_nothing_from_the_command(ordeal, way):
    reading, writing = os.pipe()
    os.close(reading)
    with open(writing) as closed, ordeal.start(way, "exec", output=[], stderr=closed) as run:
        run.go()
        assert run.finish(FAILED) == "done\n"
    assert ordeal.files() <= {"perf.data"}


def test_a_recording_of_a_process_meets_the_limit_on_file_size(ordeal, perf):
    way = Way("record -F 10000", attached=True)
    with ordeal.start(way, "steady", in_step=False, output=[],
                      preexec_fn=limit(resource.RLIMIT_FSIZE, 60000)) as run:
        run.go()
        run.tacho.wait(process.TIMEOUT)
        assert run.finish(FAILED).endswith("done\n")
    assert "ulimit -f" in run.stderr
    check_kept(perf, run.stderr)


def check_kept(perf, stderr):
    kept = re.search(r"keeps its first ([\d,]+) samples", stderr)[1].replace(",", "")
    assert len(samples(perf)) == int(kept)


@pytest.mark.parametrize("way", [Way("record -F 10000"), Way("record -g -F 4000", denied=True)],
                         ids=str)
def test_a_recording_fills_a_small_disk(ordeal, tacho, perf, way):
    if process.run("unshare", "--mount", "true", status=None).returncode:
        pytest.skip("a private mount needs root")
    script = ('mkdir disk; mount -t tmpfs -o size=24k none disk; "$@"; status=$?; '
              "cp disk/* .; exit $status")
    words = ordeal.words(way, "-o", "disk/perf.data", ordeal.program, "steady")
    with process.start("unshare", "--mount", "sh", "-c", script, "sh", *words, cwd=ordeal.cwd,
                       stdin=subprocess.PIPE) as run:
        run.stdin.write("\n")
        run.stdin.flush()
        stderr = run.stderr.readline() + run.stderr.readline()
        assert process.finish(run, status=FAILED).stdout.endswith("done\n")
    assert "No space left on device" in stderr and "free some space" in stderr
    check_kept(perf, stderr)
    assert "unfinished" in notes(tacho.json("report", "--sort", "comm"))
