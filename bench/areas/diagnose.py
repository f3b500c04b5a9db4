"""What diagnose costs a CPU-bound program, and how long its report then takes."""

import sys
import time
from collections.abc import Iterator
from statistics import median
from typing import NamedTuple

from harness import BUILD, TACHO, Command, Figure, interleave, output

ROUNDS = 15
WORKLOADS: dict[str, Command] = {
    "hot-loop": [BUILD / "examples/hot-loop"],
    "Python": [sys.executable, "-c", "sum(i * i % 7 for i in range(10_000_000))"],
    "g++": ["g++", "-O2", "-fsyntax-only", "-xc++", "-include", "bits/stdc++.h", "/dev/null"],
}
# Runs its arguments, and prints when they began and ended.
STOPWATCH = ["bash", "-ec", 'LC_ALL=C; s=$EPOCHREALTIME; "$@" >/dev/null; echo $s $EPOCHREALTIME',
             "stopwatch"]


class Seconds(NamedTuple):
    workload: float
    afterwards: float


def measure(command: Command) -> Seconds:
    start, end = map(float, output(command).split())
    return Seconds(end - start, time.time() - end)


def figures() -> Iterator[Figure]:
    for name, workload in WORKLOADS.items():
        timed: Command = [*STOPWATCH, *workload]
        alone, watched, drawn = interleave(measure, [
            timed, [TACHO, "diagnose", "--", *timed],
            [TACHO, "diagnose", "--format", "html", "-o", "report.html", "--", *timed]], ROUNDS)
        before, after = (median(run.workload for run in runs) for runs in (alone, watched))
        yield Figure(f"diagnose slows {name} by", 100 * (after / before - 1), "%",
                     f"{after * 1e3:.0f} ms and {before * 1e3:.0f} ms", under=5)
        for command, runs in (("diagnose", watched), ("diagnose --format html", drawn)):
            yield Figure(f"{command} ends after {name} by",
                         1e3 * median(run.afterwards for run in runs), "ms", "", under=200)
