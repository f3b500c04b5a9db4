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


def test_a_failed_run_is_not_timed():
    with pytest.raises(subprocess.CalledProcessError):
        harness["wall_seconds"](["false"])
