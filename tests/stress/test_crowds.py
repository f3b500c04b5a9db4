"""5,000 threads, and processes as fast as they can be started. Counts are right, or say not."""

import resource

import pytest

from support.ordeal import PAGES, Way
from support.results import notes

THREADS = 5000
FORKS = 1000
FAULTS = "-e page-faults"


@pytest.fixture(autouse=True)
def room():
    if min(resource.getrlimit(limit)[1] % 2**63
           for limit in (resource.RLIMIT_NOFILE, resource.RLIMIT_NPROC)) < 3 * THREADS + 100:
        pytest.skip("the limits on descriptors or threads are too low")


def faults(result):
    return [row for row in result["counters"] if row["event"] == "page-faults"]


def test_each_of_many_threads_is_counted(ordeal):
    run = ordeal.run(Way(f"stat --per-thread {FAULTS}", True, True), "threads", THREADS)
    rows = [row for row in faults(run.result()) if row["tid"] != run.pid]
    assert len(rows) == THREADS
    assert all(PAGES <= row["value"] <= PAGES + 4 for row in rows)


def test_a_function_is_counted_in_each_of_many_threads(ordeal):
    run = ordeal.run(Way(f"stat --function touch {FAULTS}", True), "threads", THREADS)
    rows = [row for row in faults(run.result()) if row.get("region")]
    assert len(rows) == sum(row["calls"] for row in rows) == THREADS
    assert sum(row["value"] for row in rows) == pytest.approx(THREADS * PAGES, abs=4)


@pytest.mark.parametrize("way", [Way("diagnose"), Way("diagnose", False, True, True)], ids=str)
def test_a_diagnosis_of_many_threads_has_all_their_faults(ordeal, way):
    total, = faults(ordeal.run(way, "threads", THREADS).result())
    assert THREADS * PAGES < total["value"] < 3 * THREADS * PAGES


@pytest.mark.parametrize("way", [Way("record -g --off-cpu", True), Way("top", False, True),
                                 Way("record", True, True, True), Way("mem sharing", True, True),
                                 Way("serve", True)], ids=str)
def test_many_threads_are_watched_unharmed(ordeal, way):
    """serve takes four descriptors for each thread."""
    run = ordeal.run(way, "threads", THREADS // 2 if way.command == "serve" else THREADS)
    if way.command == "serve":
        assert "the process has ended" in run.stderr
    else:
        assert run.result()["run"]["ended"] == "exited"
        assert way.denied or run.result()["sampling"]["cpu_seconds"] > 0.05


@pytest.mark.parametrize("way", [Way(f"stat --per-thread {FAULTS}", False, True),
                                 Way(f"stat --per-thread {FAULTS}", False, True, True),
                                 Way(f"stat --function touch {FAULTS}", True)], ids=str)
def test_every_short_process_is_counted(ordeal, way):
    run = ordeal.run(way, "forks", FORKS)
    rows = [row for row in faults(run.result()) if row.get("tid") not in (None, run.pid)]
    assert len(rows) == FORKS
    assert all(row["value"] >= PAGES and row["quality"] == "measured" for row in rows)


def test_intervals_add_up_to_every_short_process(ordeal):
    rows = faults(ordeal.run(Way(f"stat -I 20 {FAULTS}", True), "forks", FORKS).result())
    assert sum(row["value"] or 0 for row in rows) > FORKS * PAGES


def test_short_processes_that_cannot_be_counted_are_owned_up_to(ordeal):
    apart = ordeal.run(Way(f"stat --per-thread {FAULTS}", True), "forks", FORKS).result()
    assert "in no thread's counts" in notes(apart)
    (ordeal.cwd / "result.json").unlink()
    total, = faults(ordeal.run(Way(f"stat {FAULTS}", True, True, True), "forks", FORKS).result())
    assert total["quality"] == "estimated"


@pytest.mark.parametrize("way", [Way("diagnose", True), Way("record -g", False, True, True)],
                         ids=str)
def test_samples_of_short_processes_say_what_they_stand_for(ordeal, way):
    result = ordeal.run(way, "forks", FORKS).result()
    assert result["sampling"]["sampled_percent"] >= 80 or "stand for only" in notes(result) or (
        result["sampling"]["cpu_seconds"] < 100 / 307)
