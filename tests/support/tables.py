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


# Small tables of both formats, for tests that need nothing outside the project.
SKYLAKE = "GenuineIntel-6-55-4"
ZEN4 = "AuthenticAMD-25-11-1"

INTEL_EVENTS = [
    {"EventName": "A.B", "EventCode": "0xC4", "UMask": "0x00", "Counter": "0,1",
     "CounterHTOff": "0,1,2,3,4,5", "BriefDescription": "Branches of the test"},
    {"EventName": "A.MISS", "EventCode": "0xB7, 0xBB", "UMask": "0x01", "Counter": "0,1,2,3",
     "MSRIndex": "0x1a6,0x1a7", "MSRValue": "0x10001"},
    {"EventName": "UNC_M.READS", "Unit": "iMC", "EventCode": "0x04", "UMask": "0x03"},
]


def intel_metric(name, formula, *names, **fields):
    aliases = [{"Name": event, "Alias": alias} for alias, event in zip("abc", names)]
    return {"MetricName": name, "Formula": formula, "Events": aliases, "Constants": [], **fields}


INTEL_METRICS = [
    intel_metric("Frontend_Bound", "100 * a / b", "A.B", "CPU_CLK_UNHALTED.THREAD", Category="TMA",
                 Level=1, LocateWith=" A.B ; A.MISS", Threshold={
                     "Formula": "a > 15", "ThresholdMetrics": [
                         {"Alias": "a", "Value": "metric_TMA_Frontend_Bound(%)"}]}),
    intel_metric("Fetch_Latency", "1", Category="TMA", Level=2),
    intel_metric("Retiring", "100 * a", "NO.SUCH", Category="TMA", Level=1),
    intel_metric("branchiness", "a / b", "A.B", "INST_RETIRED.ANY", MetricGroup="Mix"),
    intel_metric("read_rate", "a * 64 / 1e6 / DURATIONTIMEINSECONDS", "UNC_M.READS",
                 UnitOfMeasure="MB/sec", MetricGroup="Mix"),
]

LINUX_RECORDS = [
    {"EventName": "a.b", "EventCode": "0x1c2", "UMask": "0x3"},
    {"MetricName": "half", "MetricExpr": "cpu@a.b\\,cmask\\=2@ / 2"},
    {"MetricName": "tma_top", "MetricExpr": "half / cycles", "MetricGroup": "TopdownL1",
     "ScaleUnit": "100%", "MetricThreshold": "tma_top > 0.2",
     "PublicDescription": "Text. Sample with: a.b_PS. More text"},
    {"MetricName": "tma_under", "MetricExpr": "tma_top / #slots", "ScaleUnit": "100%",
     "MetricGroup": "TopdownL2;tma_L2_group;tma_top_group"},
]


def write_files(root, files):
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(content if isinstance(content, str) else json.dumps(content))
    return root


def intel_tree(root, events=INTEL_EVENTS, metrics=INTEL_METRICS):
    return write_files(root, {
        "mapfile.csv": "Family-model,Version,Filename,EventType\n"
                       "GenuineIntel-6-55-[01234],V9,/SKX/events/core.json,core\n"
                       "GenuineIntel-6-55-[01234],V9,/SKX/events/uncore.json,uncore\n"
                       "GenuineIntel-6-55-[01234],V9,/SKX/metrics/metrics.json,metrics\n"
                       "GenuineIntel-6-8F,V9,/SPR/events/core.json,core\n",
        "LICENSE": "Terms.\n",
        "SKX/events/core.json": {"Events": [row for row in events if "Unit" not in row]},
        "SKX/events/uncore.json": {"Events": [row for row in events if "Unit" in row]},
        "SKX/metrics/metrics.json": {"Metrics": metrics},
        "SPR/events/core.json": {"Events": events[:1]},
    })


def linux_tree(root, records=LINUX_RECORDS, file="pipeline.json"):
    return write_files(root, {
        "arch/x86/mapfile.csv": "AuthenticAMD-25-([245][[:xdigit:]]|[[:xdigit:]]),v1,zen3,core\n"
                                "AuthenticAMD-25-[[:xdigit:]]+,v1,zen4,core\n",
        "arch/x86/zen3/other.json": [{"EventName": "only.zen3", "EventCode": "0x1"}],
        f"arch/x86/zen4/{file}": records,
    })
