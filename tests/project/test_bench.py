"""The benchmarks' harness, with nothing timed."""

import runpy
import subprocess

import pytest

from support.paths import ROOT

harness = runpy.run_path(ROOT / "bench/harness.py")


def test_commands_take_turns_and_the_first_round_is_dropped():
    order = []

    def measure(command):
        order.append(command)
        return len(order)

    assert harness["interleave"](measure, ["a", "b"], 2) == [[4, 5], [3, 6]]
    assert "".join(order) == "abbaab"


@pytest.mark.parametrize("value, bound, met", [
    (3, {"at_least": 3}, True),
    (2.9, {"at_least": 3}, False),
    (4.9, {"under": 5}, True),
    (5, {"under": 5}, False),
])
def test_a_target_is_met_or_missed(value, bound, met):
    assert harness["Figure"]("name", value, "x", "", **bound).met == met


@pytest.mark.parametrize("measure", ["wall_seconds", "cost"])
def test_a_failed_run_is_not_timed(workdir, monkeypatch, measure):
    monkeypatch.chdir(workdir)
    with pytest.raises(subprocess.CalledProcessError):
        harness[measure](["false"])


def test_peak_memory_is_the_commands_own(workdir, monkeypatch):
    monkeypatch.chdir(workdir)
    assert harness["cost"](["true"]).mebibytes < 5
    assert 30 < harness["cost"](["dd", "if=/dev/zero", "bs=30M", "count=1"]).mebibytes < 35


# The ranks are those of the published tables for the sign test.
@pytest.mark.parametrize("count, low, high", [(6, 1, 6), (11, 2, 10), (20, 6, 15), (50, 18, 33)])
def test_the_interval_of_a_median(count, low, high):
    assert harness["estimate"](range(count, 0, -1)) == ((count + 1) / 2, low, high, count)


def test_drift_is_no_slowdown():
    alone = [1, 2, 4, 8, 16, 32]
    found = harness["slowdown"]([1.03 * seconds for seconds in alone], alone)
    assert found[:3] == pytest.approx((3, 3, 3))


@pytest.mark.parametrize("enough, seconds, rounds", [(1, 1e9, 31), (34, 1e9, 34), (99, 0, 31)])
def test_rounds_go_on_until_the_answer_is_settled(enough, seconds, rounds):
    runs = harness["interleave_until"](str, "ab", lambda runs: len(runs[0]) >= enough, seconds)
    assert runs == [["a"] * rounds, ["b"] * rounds]
