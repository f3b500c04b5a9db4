"""What stacks cost the workload and the disk, against perf's DWARF mode; and what ptrace costs."""

import sys
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from areas.diagnose import STOPWATCH, measure
from harness import PERFS, ROOT, TACHO, Command, Figure, interleave, output

ROUNDS = 15
RATE: Command = ["-F", "999"]
WORKLOAD: Command = [*STOPWATCH, sys.executable, "-c", "sum(i * i % 7 for i in range(10_000_000))"]


def figures() -> Iterator[Figure]:
    output(["cc", "-o", "without_perf", ROOT / "tests/programs/without_perf.c"])
    commands: list[Command] = [
        WORKLOAD,
        ["./without_perf", TACHO, "record", "-qg", "-o", "ptrace.data", "--", *WORKLOAD],
        [TACHO, "record", "-qg", *RATE, "-o", "tacho.data", "--", *WORKLOAD],
        *([perf, "record", "-q", "--no-bpf-event", "--no-buildid", "--call-graph", "dwarf", *RATE,
           "-o", f"{i}.data", "--", *WORKLOAD] for i, perf in enumerate(PERFS)),
    ]
    alone, traced, ours, *theirs = (
        1e3 * median(run.workload for run in runs)
        for runs in interleave(measure, commands, ROUNDS))
    size = Path("tacho.data").stat().st_size
    for i, peer in enumerate(theirs):
        name = f"perf {output([PERFS[i], '--version']).split()[-1]}"
        peer_size = Path(f"{i}.data").stat().st_size
        yield Figure(f"record -g is smaller than {name}'s", peer_size / size, "x",
                     f"{size >> 10} KiB and {peer_size >> 10} KiB", at_least=20)
        yield Figure(f"workload under {name} and record -g", peer / ours, "x",
                     f"{ours:.0f} ms and {peer:.0f} ms; {alone:.0f} ms alone", at_least=1)
    yield Figure("record -g by ptrace slows the workload by", 100 * (traced / alone - 1), "%",
                 f"{traced:.0f} ms and {alone:.0f} ms", under=5)
