"""tacho mem on a million SPE operations, and what it costs a running program."""

import os
import subprocess
import sys
import time
from collections.abc import Iterator
from statistics import median
from typing import NamedTuple

from harness import BUILD, PERFS, ROOT, TACHO, Command, Figure, interleave, output, speedups

OPERATIONS = 1_000_000
ROUNDS = 3
LIVE_ROUNDS = 15


class Cost(NamedTuple):
    seconds: float
    mebibytes: float


def cost(command: Command) -> Cost:
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as child:
        _, status, usage = os.wait4(child.pid, 0)
    if status:
        raise subprocess.CalledProcessError(os.waitstatus_to_exitcode(status), command)
    return Cost(time.perf_counter() - start, usage.ru_maxrss / 1024)


def medians(commands: list[Command], rounds: int) -> list[Cost]:
    return [Cost(median(run.seconds for run in runs), median(run.mebibytes for run in runs))
            for runs in interleave(cost, commands, rounds)]


def against_c2c() -> Iterator[Figure]:
    c2c = ["c2c", "report", "--stdio", "--no-source", "-d", "peer"]
    ours, *peers = medians([[TACHO, "mem", "sharing"], *([perf, *c2c] for perf in PERFS)], ROUNDS)
    for perf, peer in zip(PERFS, peers):
        name = f"against perf {output([perf, '--version']).split()[-1]} c2c"
        yield Figure(f"mem sharing, {name}", peer.seconds / ours.seconds, "x",
                     f"{ours.seconds * 1e3:.0f} ms and {peer.seconds * 1e3:.0f} ms", at_least=20)
        yield Figure(f"mem sharing's memory, {name}", 100 * ours.mebibytes / peer.mebibytes, "%",
                     f"{ours.mebibytes:.0f} MiB and {peer.mebibytes:.0f} MiB", under=10)


def slowdown(example: str) -> Figure:
    workload = BUILD / "examples" / example
    alone, watched = medians([[workload], [TACHO, "mem", "sharing", "--", workload]], LIVE_ROUNDS)
    return Figure(f"mem sharing slows {example} by", 100 * (watched.seconds / alone.seconds - 1),
                  "%", f"{watched.seconds * 1e3:.0f} ms and {alone.seconds * 1e3:.0f} ms", under=5)


def figures() -> Iterator[Figure]:
    subprocess.run([sys.executable, "-m", "support.access_data", str(OPERATIONS),
                    os.path.abspath("perf.data")], cwd=ROOT / "tests", check=True)
    yield from against_c2c()
    yield from speedups("mem misses", ["mem", "misses"], ["report", "--stdio", "--itrace=fmta"],
                        at_least=5, rounds=ROUNDS)
    yield slowdown("false-sharing")
    yield slowdown("hot-loop")
