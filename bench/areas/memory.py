"""tacho mem on a million SPE operations, and what it costs a running program."""

import os
import subprocess
import sys
from collections.abc import Iterator

from harness import (BUILD, PERFS, ROOT, TACHO, Command, Figure, beside, cost, interleave,
                     interleave_until, median_cost, perf_name, slowdown, speedups, wall_seconds)
from stopwatch import LIMIT_PERCENT, PATIENCE_SECONDS

OPERATIONS = 1_000_000
ROUNDS = 3


def against_c2c() -> Iterator[Figure]:
    c2c = ["c2c", "report", "--stdio", "--no-source", "-d", "peer"]
    commands: list[Command] = [[TACHO, "mem", "sharing"], *([perf, *c2c] for perf in PERFS)]
    ours, *peers = map(median_cost, interleave(cost, commands, ROUNDS))
    for perf, peer in zip(PERFS, peers):
        name = f"against {perf_name(perf)} c2c"
        yield Figure(f"mem sharing, {name}", peer.seconds / ours.seconds, "x",
                     f"{ours.seconds * 1e3:.0f} ms and {peer.seconds * 1e3:.0f} ms", at_least=20)
        yield Figure(f"mem sharing's memory, {name}", 100 * ours.mebibytes / peer.mebibytes, "%",
                     f"{ours.mebibytes:.0f} MiB and {peer.mebibytes:.0f} MiB", under=10)


def live(example: str) -> Figure:
    """Start to exit, so the report is included."""
    workload = BUILD / "examples" / example
    runs = interleave_until(wall_seconds, [[TACHO, "mem", "sharing", "--", workload], [workload]],
                            lambda runs: beside(slowdown(*runs), LIMIT_PERCENT), PATIENCE_SECONDS)
    found = slowdown(*runs)
    return Figure(f"mem sharing slows {example} by", found.value, "%", str(found),
                  under=LIMIT_PERCENT)


def figures() -> Iterator[Figure]:
    subprocess.run([sys.executable, "-m", "support.access_data", str(OPERATIONS),
                    os.path.abspath("perf.data")], cwd=ROOT / "tests", check=True)
    yield from against_c2c()
    yield from speedups("mem misses", ["mem", "misses"], ["report", "--stdio", "--itrace=fmta"],
                        at_least=5, rounds=ROUNDS)
    yield live("false-sharing")
    yield live("hot-loop")
