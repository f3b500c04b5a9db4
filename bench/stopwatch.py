"""What a tool costs a workload, as the workload itself sees it."""

import re
import sys
import time
from collections.abc import Sequence
from statistics import median
from typing import NamedTuple

from harness import Command, Figure, beside, interleave_until, output, slowdown

LIMIT_PERCENT = 5
PATIENCE_SECONDS = 60
# Short, as a shared machine's speed changes from second to second.
PYTHON_LOOP: Command = [sys.executable, "-c", "sum(i * i % 7 for i in range(3_000_000))"]

# Runs its arguments, and prints when they began and ended; then its own CPU times, and theirs.
SCRIPT = 'LC_ALL=C; s=$EPOCHREALTIME; "$@" >/dev/null; echo $s $EPOCHREALTIME; times'


class Seconds(NamedTuple):
    wall: float
    cpu: float
    afterwards: float  # from the workload's end to the tool's


def timed(workload: Command) -> Command:
    return ["bash", "-ec", SCRIPT, "stopwatch", *workload]


def time_workload(command: Command) -> Seconds:
    """For a command that ends in timed()."""
    span, _, used = output(command).splitlines()[:3]
    start, end = map(float, span.split())
    cpu = sum(60 * int(whole) + float(rest) for whole, rest in re.findall(r"(\d+)m(\S+)s", used))
    return Seconds(end - start, cpu, time.time() - end)


def walls(runs: Sequence[Seconds]) -> list[float]:
    return [run.wall for run in runs]


def describe(runs: Sequence[Seconds], others: Sequence[Seconds]) -> str:
    cpu = slowdown([run.cpu for run in runs], [run.cpu for run in others])
    return (f"{slowdown(walls(runs), walls(others))} of {1e3 * median(walls(others)):.0f} ms; "
            f"its CPU time by {cpu.value:.1f} %")


def slows(name: str, tool: Command, workload: Command) -> tuple[Figure, list[Seconds]]:
    """The slowdown against the workload alone, and the runs under the tool."""
    def settled(runs: list[list[Seconds]]) -> bool:
        return beside(slowdown(*map(walls, runs)), LIMIT_PERCENT)

    watched, alone = interleave_until(
        time_workload, [[*tool, "--", *timed(workload)], timed(workload)], settled,
        PATIENCE_SECONDS)
    return Figure(name, slowdown(walls(watched), walls(alone)).value, "%", describe(watched, alone),
                  under=LIMIT_PERCENT), watched
