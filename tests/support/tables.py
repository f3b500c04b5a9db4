"""The tables as tests/tables/probe.c sees them, and the top-down cases of ../shared."""

import json
import os
import re
import subprocess

from support.paths import BUILD, SHARED

INTEL = SHARED / "data/tables/intel-perfmon"
LINUX = SHARED / "data/tables/linux-pmu-events"
CASES = SHARED / "data/topdown"


class TableError(Exception):
    pass


def probe(what, cpu, tables=None, *, smt=False, counts=None, constants=None, env=None):
    """With no `tables` and no `env`, only the built-in models are there."""
    command = [BUILD / "tests/tables/probe", what, cpu, "on" if smt else "off", tables or "-"]
    command += [f"{name}={value}" for name, value in (constants or {}).items()]
    lines = "".join(f"{name}\t{count}\n" for name, count in (counts or {}).items())
    sanitizers = {name: value for name, value in os.environ.items() if name.endswith("SAN_OPTIONS")}
    run = subprocess.run(command, input=lines, capture_output=True, text=True, timeout=60,
                         env=sanitizers | (env or {}))
    if run.returncode == 1 and "Sanitizer" not in run.stderr:
        raise TableError(run.stderr)
    assert (run.returncode, run.stderr) == (0, "")
    return json.loads(run.stdout)


def metrics(what, *args, pmu=None, **options):
    """The metrics or the tree's nodes, by key."""
    rows = probe(what, *args, **options)["metrics"]
    return {row["key"]: row for row in rows if pmu in (None, row["pmu"])}


def events(cpu, names, tables=None, **options):
    """Each name's event, or an empty one if it is unknown."""
    counts = dict.fromkeys(names, 0)
    return dict(zip(counts, probe("events", cpu, tables, counts=counts, **options)["events"]))


def read_counts(path):
    """The counts of `perf stat -x,`. The TSC's becomes its rate."""
    counts = {}
    for line in path.read_text().splitlines():
        count, name, ns = re.fullmatch(r"(\d+),\w*,(.*),(\d+),[\d.]+,,", line).groups()
        counts[name] = int(count) * 10**9 // int(ns) if name in ("TSC", "msr/tsc/") else int(count)
    return counts
