"""Planning all six levels. Needs the vendors' tables, and for the ratio of times, toplev."""

import os
import sys
from collections.abc import Iterator
from statistics import median

from harness import ROOT, TACHO, Command, Figure, interleave, output, wall_seconds

TABLES = os.environ.get("TABLES", ROOT.parent / "shared/data/tables")
TOPLEV = os.environ.get("TOPLEV")

# toplev's event file, the groups that it opens, and its fastest time on a two-core VM.
CPUS = [
    ("Skylake-SP", "GenuineIntel-6-55-4", "SKX/events/skylakex_core.json", 63, 0.40),
    ("Sapphire Rapids", "GenuineIntel-6-8F-8", "SPR/events/sapphirerapids_core.json", 40, 0.62),
]


def figures() -> Iterator[Figure]:
    if not os.path.isdir(TABLES):
        print("topdown: skipped, as TABLES names no directory with intel-perfmon/", file=sys.stderr)
        return
    for name, cpu_id, events, toplev_groups, toplev_seconds in CPUS:
        plan: Command = [TACHO, "topdown", "--print-perf-command", "-a", "-l6", "--cpu-id", cpu_id,
                         "--smt", "on", "--tables", TABLES]
        groups = output(plan).count("{")
        yield Figure(f"{name}: fewer groups than toplev", 100 * (1 - groups / toplev_groups), "%",
                     f"{groups} and {toplev_groups}", at_least=20)

        commands = [plan]
        if TOPLEV:
            commands.append(["env", "FORCEHT=1", f"EVENTMAP={TABLES}/intel-perfmon/{events}",
                             TOPLEV, "--force-cpu", events[:3].lower(), "-l6", "--no-uncore",
                             "--print", "true"])
        ours, *theirs = (median(series) for series in interleave(wall_seconds, commands, 15))
        peer = theirs[0] if theirs else toplev_seconds
        whose = "" if theirs else "a recorded "
        yield Figure(f"{name}: planning, against toplev", peer / ours, "x",
                     f"{ours * 1e3:.1f} ms and {whose}{peer * 1e3:.0f} ms", at_least=10)
