"""tacho stat --function."""

import json
import os
import signal

import pytest

from support import process
from support.paths import ROOT

FAULTS = ("-e", "page-faults")


@pytest.fixture
def root(tacho, perf_events):
    if os.geteuid() != 0 or process.run("unshare", "-m", "true", status=None).returncode:
        pytest.skip("probes need root, with the right to mount")
    return tacho


@pytest.fixture
def calls(program):
    return program("library/calls.c", "-fno-ipa-cp")


def rows(result, *keys):
    return [tuple(row[key] for key in keys) for row in result["counters"] if "region" in row]


def test_eight_migrating_threads_get_their_own_faults(root, program, workdir):
    migrate = program("library/migrate.c", "-DTACHO_DISABLE", f"-I{ROOT}/include")
    run = root("stat", *FAULTS, "--function", "touch", "--format", "json", "-o", "out", migrate)
    pages = [tuple(map(int, line.split())) for line in run.stdout.splitlines()]
    result = json.loads((workdir / "out").read_text())
    assert len(pages) == 8
    assert sorted(rows(result, "tid", "region", "value", "min", "max", "calls")) == sorted(
        (tid, "touch", 3 * count, count, count, 3) for tid, count in pages)
    assert 0 < result["regions"][0]["probe_seconds"] < 0.01


def test_recursion_is_counted_once_even_past_64_levels(root, calls):
    result = root.json("stat", *FAULTS, "--function", "recurse", calls, "recursion")
    assert rows(result, "value", "calls", "recursive_calls", "max") == [(110, 2, 108, 100)]


def test_calls_left_by_longjmp_are_left_out(root, calls):
    result = root.json("stat", *FAULTS, "--function", "leap", calls, "longjmp")
    assert rows(result, "value", "calls") == [(3, 3)]
    assert result["notes"][-1]["summary"] == "Calls of leap that are left out: 2."


def test_exceptions_still_work(root, program):
    run = root("stat", *FAULTS, "--function", "work::step", program("library/throws.cc"))
    assert run.stdout == "2\n"
    assert "Function work::step\n  3 calls on 1 thread" in run.stderr


def test_children_signals_and_the_exit_status_pass(root, calls):
    result = root.json("stat", *FAULTS, "--function", "fault", calls, "fork", status=7)
    assert len(set(rows(result, "pid"))) == 2


def test_a_librarys_function_in_each_of_many_threads(root, calls):
    result = root.json("stat", *FAULTS, "--function", "pthread_create@libc.so.6",
                       "--function", "fault", calls, "threads")
    assert {row["region"]: (row["calls"], row["threads"]) for row in result["regions"]} == {
        "fault": (100, 100), "pthread_create@libc.so.6": (100, 1)}


def test_a_running_process_is_followed_and_let_go(root, calls, workdir):
    with process.start(calls, "serve", stdin=-1) as server:
        def serve():
            print(end="x", file=server.stdin, flush=True)
            assert server.stdout.readline() == "done\n"

        assert server.stdout.readline() == "ready\n"
        with root.start("stat", *FAULTS, "--function", "fault", "--format", "json", "-o", "out",
                        "-p", server.pid, "sh", "-c", "echo; exec sleep 100") as stat:
            stat.stdout.readline()
            for _ in range(3):
                serve()
            stat.send_signal(signal.SIGTERM)
            process.finish(stat, status=None)
        serve()
    assert rows(json.loads((workdir / "out").read_text()), "calls") == [(1,)] * 3


def test_a_mistyped_name_runs_nothing(tacho, calls):
    run = tacho("stat", "--function", "recurs", calls, "serve", status=125)
    assert "did you mean recurse" in run.stderr and run.stdout == ""


def test_it_says_what_privilege_it_needs(nobody, calls):
    run = nobody("stat", "--function", "fault", calls, "serve", status=125)
    assert "needs root" in run.stderr and "tacho_region_begin" in run.stderr and run.stdout == ""
