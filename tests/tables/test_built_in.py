"""The models of models/metrics/."""

import json
import random

import pytest

from support.paths import ROOT
from support.tables import INTEL, LINUX, events, metrics, probe

INTEL_MODELS = "2A 2D 3A 3E 3C 3F 3D 4F 5E 55-4 55-7 7E 6A 8C A7 8F CF AD BE AF 97 BA AA".split()
LEVELS = {
    **{f"GenuineIntel-6-{model}": 2 for model in INTEL_MODELS + ["BD", "C5"]},
    "AuthenticAMD-25-11": 2, "AuthenticAMD-25-A0": 2, "AuthenticAMD-26-2": 2, "0x481fd010": 2,
    "0x411fd401": 2, "0x410fd493": 2, "0x410fd4f1": 2, "0x410fd8e0": 2, "0x410fd841": 2,
    "GenuineIntel-6-1A": 0, "GenuineIntel-6-2C": 0, "AuthenticAMD-25-1": 0, "0x413fd0c1": 0,
    "GenuineIntel-6-5C": 0, "0x610f0220": 0, "CentaurHauls-7-3B": 0,
}


@pytest.mark.parametrize("cpu, levels", LEVELS.items())
def test_each_cpu_has_its_levels_and_nothing_missing(cpu, levels):
    rows = probe("metrics", cpu, smt=True)["metrics"]
    assert max(row["level"] for row in rows) == levels
    assert not [row["name"] for row in rows if row["missing"] and row["level"]]
    assert {"cpi", "ipc"} <= {row["name"] for row in rows}
    if not levels:
        assert {"frontend_stalled_cycles", "backend_stalled_cycles"} <= {r["name"] for r in rows}


def test_skymont_has_two_levels():
    nodes = metrics("tree", "GenuineIntel-6-BD", pmu="cpu_atom", counts={
        "cpu_atom/event=0x3c/": 1000, "cpu_atom/event=0x71,umask=0x72/": 2000})
    assert nodes["ifetch_latency"]["value"] == 25


def test_haswell_does_not_inherit_sandy_bridges_l2_codes():
    found = events("GenuineIntel-6-3C", ["L2_RQSTS.ALL_DEMAND_DATA_RD",
                                         "L2_RQSTS.DEMAND_DATA_RD_HIT"])
    assert [event["config"] for event in found.values()] == [0xe124, 0xc124]


def test_every_model_file_is_used():
    folder = ROOT / "models/metrics"
    index = json.loads((folder / "cpus.json").read_text())
    parts = {part for cpu in index for core in cpu.get("cores", [cpu])
             for part in core["parts"] + [f"{kind}/{name}" for kind in ("memory", "live")
                                          for name in core[kind]]}
    assert parts | {"cpus"} == {str(path.relative_to(folder).with_suffix(""))
                                for path in folder.rglob("*.json")}


def test_one_thread_of_a_busy_core_is_an_estimate():
    counts = {"cycles": 1000, "CPU_CLK_UNHALTED.REF_XCLK": 10, "UOPS_ISSUED.ANY": 1500,
              "CPU_CLK_UNHALTED.ONE_THREAD_ACTIVE": 5, "UOPS_RETIRED.RETIRE_SLOTS": 1200,
              "INT_MISC.RECOVERY_CYCLES": 75}
    nodes = metrics("tree", "GenuineIntel-6-55-4", smt=True, counts=counts,
                    constants={"any_thread": 0})
    # It has all four slots for half of its cycles and two for the rest: 3,000.
    assert (nodes["retiring"]["value"], nodes["retiring"]["quality"]) == (40, "estimated")
    assert nodes["bad_speculation"]["value"] == 20
    assert not any(event["any_thread"] for node in nodes.values() for event in node["events"])


SHARED_CPUS = [f"GenuineIntel-6-{model}" for model in "1A 3A 5E 55-4 6A 8F 97 AD".split()] + [
    "AuthenticAMD-23-31", "AuthenticAMD-25-1", "AuthenticAMD-25-11", "AuthenticAMD-26-2",
    "0x410fd0c0", "0x410fd400", "0x410fd4f0", "0x481fd010"]


@pytest.mark.parametrize("cpu", SHARED_CPUS)
def test_built_in_events_have_the_vendors_codes(shared, cpu):
    rows = probe("metrics", cpu, smt=True)["metrics"]
    names = {event["name"] if row["pmu"] in ("cpu", None) else f"{row['pmu']}/{event['name']}/"
             for row in rows for event in row["events"] + row["locate"]}
    built_in = events(cpu, sorted(names))
    for tables in (LINUX, INTEL):
        assert {name: event.get("spec") for name, event in built_in.items()} == {
            name: event.get("spec") for name, event in events(cpu, sorted(names), tables).items()}


@pytest.mark.parametrize("cpu, tables", [("GenuineIntel-6-AD", INTEL),
                                         ("GenuineIntel-6-97", LINUX)])
def test_cpus_without_a_case_agree_with_the_vendors_formulas(shared, cpu, tables):
    rows = probe("tree", cpu, tables)["metrics"] + probe("tree", cpu)["metrics"]
    numbers = random.Random(1)
    counts = {spec: numbers.randrange(10**6, 2 * 10**6) for spec in sorted(
        {event["spec"] for row in rows if row["level"] <= 2 for event in row["events"]})}
    counts |= {spec: 2 * 10**7 for spec in counts if spec.endswith(("0x0,umask=0x4/", "=0x3c/"))}
    counts |= {spec: 10**5 for spec in counts if spec.endswith("event=0x74,umask=0x1/")}

    def values(source):
        return {(row["pmu"], row["key"]): (row["value"], row.get("over_threshold"))
                for row in probe("tree", cpu, source, counts=counts)["metrics"]
                if row["level"] <= 2}
    assert values(None) == {key: (pytest.approx(value), over)
                            for key, (value, over) in values(tables).items()}
