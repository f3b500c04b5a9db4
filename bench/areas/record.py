"""What stacks cost the workload and the disk, against perf's DWARF mode; and what ptrace costs."""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from harness import (PERFS, ROOT, TACHO, Command, Figure, beside, interleave, interleave_until,
                     output, perf_name, slowdown)
from stopwatch import (PATIENCE_SECONDS, PYTHON_LOOP, Seconds, describe, slows, time_workload,
                       timed, walls)

STACK_ROUNDS = 15
LONG_LOOP: Command = [sys.executable, "-c", "sum(i * i % 7 for i in range(10_000_000))"]
RATE: Command = ["-F", "999"]
RECORD: Command = [TACHO, "record", "-qg", *RATE, "-o", "tacho.data"]
PEERS: list[Command] = [[perf, "record", "-q", "--no-bpf-event", "--no-buildid", "--call-graph",
                         "dwarf", *RATE, "-o", "perf.data"] for perf in PERFS]


def sizes() -> Iterator[Figure]:
    output([*RECORD, "--", *LONG_LOOP])
    ours = Path("tacho.data").stat().st_size
    for perf, peer in zip(PERFS, PEERS):
        output([*peer, "--", *LONG_LOOP])
        theirs = Path("perf.data").stat().st_size
        yield Figure(f"record -g is smaller than {perf_name(perf)}'s", theirs / ours, "x",
                     f"{ours >> 10} KiB and {theirs >> 10} KiB", at_least=20)


def against_perf() -> Iterator[Figure]:
    def settled(runs: list[list[Seconds]]) -> bool:
        return all(beside(slowdown(walls(runs[1]), walls(peer)), 0) for peer in runs[2:])

    workload = timed(PYTHON_LOOP)
    alone, ours, *peers = interleave_until(
        time_workload, [workload, *([*tool, "--", *workload] for tool in (RECORD, *PEERS))],
        settled, PATIENCE_SECONDS)
    for perf, theirs in zip(PERFS, peers):
        found = slowdown(walls(ours), walls(theirs))
        each = (f"{slowdown(walls(runs), walls(alone)).value:.1f} %" for runs in (ours, theirs))
        yield Figure(f"record -g slows more than {perf_name(perf)} by", found.value, "%",
                     f"{describe(ours, theirs)}; against none, {' and '.join(each)}", under=0)


def whole_stacks() -> Figure:
    """A short run is the hard case: the stacks before tacho has met the frame are cut short."""
    def percent(command: Command) -> float:
        output(command)
        result = json.loads(output([TACHO, "report", "-i", "tacho.data", "--format", "json"]))
        return float(result["sampling"]["whole_stacks_percent"])

    output(["cc", "-O2", "-fomit-frame-pointer", ROOT / "bench/workloads/large_frame.c"])
    runs, = interleave(percent, [[*RECORD, "--", "./a.out"]], STACK_ROUNDS)
    return Figure("whole stacks with a 16 KB frame, in 0.25 s", median(runs), "%",
                  f"from {min(runs):.1f} to {max(runs):.1f} %", at_least=99)


def figures() -> Iterator[Figure]:
    yield from sizes()
    yield from against_perf()
    yield whole_stacks()
    output(["cc", "-o", "without_perf", ROOT / "tests/programs/without_perf.c"])
    yield slows("record -g by ptrace slows the workload by",
                ["./without_perf", TACHO, "record", "-qg"], PYTHON_LOOP)[0]
