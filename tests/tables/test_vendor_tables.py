"""The vendors' real tables, against answers from toplev, perf and libpfm4."""

import collections
import csv
import json
import re

import pytest

from support.tables import CASES, INTEL, LINUX, events, metrics, probe, read_counts

# One CPU for each directory of the shared tables.
INTEL_CPUS = [f"GenuineIntel-6-{model}" for model in "1A 3A 5E 55-4 6A 8F 97 AD".split()]
OTHER_CPUS = [f"AuthenticAMD-{model}" for model in "23-31 25-1 25-11 26-2".split()] + [
    "0x410fd0c0", "0x410fd400", "0x410fd4f0", "0x481fd010"]
INTEL_HAS_METRICS = ("skx", "icx", "spr", "skl")


def cases():
    found = sorted(path.parent for path in CASES.glob("*/expected.json"))
    assert len(found) == 37
    return found


def check_case(case, counts_file, tables):
    """Gives what is wrong, and how many nodes were compared."""
    expected = json.loads((case / "expected.json").read_text())
    constants = {name: value for name, value in expected["constants"].items()
                 if name in ("core_wide", "slots", "has_pmem")}
    nodes = metrics("tree", expected["cpu_id"], tables, smt=expected["smt"], constants=constants,
                    counts=read_counts(case / counts_file))
    renamed = expected.get("name_in_intel_table", {}) if tables == INTEL else {}
    skipped = expected.get("differs_with_linux_6_12_table", {}) if tables == LINUX else {}
    faults, compared = [], 0
    for name, percent in expected["nodes"].items():
        place = expected.get("tree", {}).get(name, {})
        if name in skipped or (not tables and place.get("level", 1) > 2):
            continue
        node = nodes.get(renamed.get(name, name).lower(), {})
        compared += 1
        if not tables and not node and "level" not in place and name[0].isupper():
            continue  # the sources disagree on its level, but it is below the second in each
        value = node.get("value")
        if value is None or abs(value - percent) > expected["tolerance_points"]:
            faults.append(f"{case.name}/{counts_file}: {name} is {value}, not {percent}")
            continue
        if place.get("parent"):
            place["parent"] = renamed.get(place["parent"], place["parent"]).lower()
        faults += [f"{case.name}: {name} has {key} {node.get(key)}, not {wanted}"
                   for key, wanted in place.items() if node.get(key) != wanted]
    return faults, compared


@pytest.mark.parametrize("tables", [LINUX, INTEL, None], ids=["linux", "intel", "built-in"])
def test_every_case_meets_its_values_in_both_spellings(shared, tables):
    faults = []
    for case in cases():
        if tables == INTEL and not case.name.startswith(INTEL_HAS_METRICS):
            continue
        for counts in sorted(case.glob("counts*.csv")):
            wrong, compared = check_case(case, counts.name, tables)
            assert compared >= 4
            faults += wrong
    assert not faults, "\n".join(faults)


@pytest.mark.parametrize("tables", [LINUX, INTEL], ids=["linux", "intel"])
def test_events_encode_as_libpfm4_does(shared, tables):
    by_cpu = collections.defaultdict(dict)
    with open(shared / "data/encodings.tsv") as rows:
        for row in csv.DictReader(rows, delimiter="\t"):
            intel = row["cpu_id"].startswith("GenuineIntel")
            if intel if tables == INTEL else not intel or row["linux_6_12_table"] == "same":
                codes = int(row["config"], 16), int(row["config1"], 16)
                by_cpu[row["cpu_id"]][row["event"]] = codes
    assert sum(map(len, by_cpu.values())) >= 1155
    for cpu, expected in by_cpu.items():
        found = events(cpu, expected, tables)
        assert {name: (event.get("config"), event.get("config1"))
                for name, event in found.items()} == expected


@pytest.mark.parametrize("tables, cpus", [(LINUX, INTEL_CPUS + OTHER_CPUS), (INTEL, INTEL_CPUS)],
                         ids=["linux", "intel"])
def test_every_formula_parses_and_finds_its_events(shared, tables, cpus):
    constants = dict.fromkeys(["num_cpus", "num_cores", "num_dies", "num_packages", "uncore_cha",
                               "uncore_pcu", "uncore_imc"], 2)
    total, missing = 0, set()
    for cpu in cpus:
        rows = probe("metrics", cpu, tables, constants=constants)["metrics"]
        rows = [row for row in rows if row["origin"] != "built-in"]
        total += len(rows)
        missing |= {row["missing"] for row in rows if row["missing"]}
    assert total > 1500
    # Intel's formulas name these, but its files do not define them.
    assert not [why for why in missing if not re.search("_ENERGY_STATUS|latency.*STLB_MISS", why)]


def names_in(path):
    return [event["EventName"] for event in json.loads(path.read_text())["Events"]]


@pytest.mark.parametrize("cpu, file", [("GenuineIntel-6-55-4", "SKX/events/skylakex_uncore.json"),
                                       ("GenuineIntel-6-6A", "ICX/events/icelakex_uncore.json"),
                                       ("GenuineIntel-6-97", "ADL/events/alderlake_uncore.json"),
                                       ("GenuineIntel-6-AD",
                                        "GNR/events/graniterapids_uncore.json")])
def test_both_formats_give_an_uncore_event_the_same_terms(shared, cpu, file):
    names = names_in(INTEL / file)
    ours, theirs = events(cpu, names, INTEL), events(cpu, names, LINUX)
    both = [name for name in names if ours[name] and theirs[name]]
    assert len(both) > len(names) / 2
    assert {n: ours[n]["spec"] for n in both} == {n: theirs[n]["spec"] for n in both}


def test_the_offcore_matrix_agrees_with_the_named_events(shared):
    cpu = "GenuineIntel-6-3A"
    names = [name for name in names_in(INTEL / "IVB/events/ivybridge_core.json")
             if re.match(r"OFFCORE_RESPONSE\.DEMAND_\w+\.LLC_HIT", name)]
    matrix = events(cpu, names, env={"OFFCORE": INTEL / "IVB/events/ivybridge_matrix.json"})
    assert len(names) > 8
    assert matrix == events(cpu, names, INTEL)


def test_intels_metrics_are_preferred_where_it_has_them(shared):
    def origins(cpu):
        return {(row["pmu"], row["origin"])
                for row in probe("tree", cpu, shared / "data/tables")["metrics"]}
    assert origins("GenuineIntel-6-8F") == {("cpu", "intel")}
    assert origins("GenuineIntel-6-3A") == {("cpu", "linux")}
    assert origins("GenuineIntel-6-97") == {("cpu_core", "intel"), ("cpu_atom", "linux")}


@pytest.mark.parametrize("tables", [LINUX, INTEL], ids=["linux", "intel"])
def test_a_tree_has_one_root_level_and_sampling_hints(shared, tables):
    nodes = metrics("tree", "GenuineIntel-6-6A", tables)
    assert [key for key, node in nodes.items() if not node["parent"]] == [
        "frontend_bound", "bad_speculation", "backend_bound", "retiring"]
    assert max(node["level"] for node in nodes.values()) == 6
    assert [event["name"] for event in nodes["fetch_latency"]["locate"]] == [
        "FRONTEND_RETIRED.LATENCY_GE_16", "FRONTEND_RETIRED.LATENCY_GE_8"]


@pytest.mark.parametrize("tables", [LINUX, INTEL], ids=["linux", "intel"])
def test_frequency_does_not_depend_on_the_duration(shared, tables):
    counts = {"CPU_CLK_UNHALTED.THREAD": 15 * 10**9, "CPU_CLK_UNHALTED.REF_TSC": 10 * 10**9,
              "duration_time": 5 * 10**9}
    found = metrics("metrics", "GenuineIntel-6-8F", tables, counts=counts,
                    constants={"tsc_hz": 2e9})
    assert found["cpu_operating_frequency"]["value"] == pytest.approx(3)
    assert found["info_system_core_frequency"]["value"] == pytest.approx(3)


def test_retire_latencies_make_a_node_an_estimate(shared):
    cpu = "GenuineIntel-6-AD"
    node = metrics("tree", cpu, INTEL)["l2_hit_latency"]
    counts = {event["name"]: 1000 for event in node["events"]} | {"duration_time": 10**9}
    assert metrics("tree", cpu, INTEL, counts=counts)["l2_hit_latency"]["quality"] == "estimated"
