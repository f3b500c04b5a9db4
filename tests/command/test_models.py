"""The event models: their form, their codes against the vendors', and their use."""

import csv
import fnmatch
import functools
import json
import re

import pytest

from support.paths import ROOT

FOLDER = ROOT / "models/events"
CPUS = json.loads((FOLDER / "cpus.json").read_text())
MODELS = {path.stem: json.loads(path.read_text())
          for path in FOLDER.glob("*.json") if path.stem != "cpus"}
PORTABLE = "l1d-misses,l2-misses,l3-misses,dtlb-misses"

# A CPU, its core PMU, and its table.
TABLES = [
    ("GenuineIntel-6-1A-5", "cpu", "intel-perfmon/NHM-EP/events/*_core.json"),
    ("GenuineIntel-6-3A-9", "cpu", "intel-perfmon/IVB/events/*_core.json"),
    ("GenuineIntel-6-5E-3", "cpu", "intel-perfmon/SKL/events/*_core.json"),
    ("GenuineIntel-6-55-4", "cpu", "intel-perfmon/SKX/events/*_core.json"),
    ("GenuineIntel-6-6A-6", "cpu", "intel-perfmon/ICX/events/*_core.json"),
    ("GenuineIntel-6-8F-8", "cpu", "intel-perfmon/SPR/events/*_core.json"),
    ("GenuineIntel-6-AD-1", "cpu", "intel-perfmon/GNR/events/*_core.json"),
    ("GenuineIntel-6-97-2", "cpu_core", "intel-perfmon/ADL/events/*_goldencove_core.json"),
    ("GenuineIntel-6-97-2", "cpu_atom", "intel-perfmon/ADL/events/*_gracemont_core.json"),
    ("AuthenticAMD-23-31-0", "cpu", "linux-pmu-events/arch/x86/amdzen2/*.json"),
    ("AuthenticAMD-25-21-0", "cpu", "linux-pmu-events/arch/x86/amdzen3/*.json"),
    ("AuthenticAMD-25-11-1", "cpu", "linux-pmu-events/arch/x86/amdzen4/*.json"),
    ("AuthenticAMD-26-2-1", "cpu", "linux-pmu-events/arch/x86/amdzen5/*.json"),
]


def events_of(model):
    base = MODELS[model].get("inherits")
    return {**(events_of(base) if base else {}), **MODELS[model]["events"]}


def model_of(cpu, pmu):
    return next(row["model"] for row in CPUS if fnmatch.fnmatch(pmu, row.get("pmu", "*"))
                and any(fnmatch.fnmatch(cpu, pattern) for pattern in row["cpus"]))


def coded_events(cpu, pmu):
    """The vendor's name, the event code and the unit mask of each event that has the first."""
    for event in events_of(model_of(cpu, pmu)).values():
        if "vendor" in event:
            terms = dict(term.split("=") for term in event["terms"].split(","))
            yield event["vendor"], int(terms["event"], 0), int(terms.get("umask", "0"), 0)


def test_every_model_is_built_in_used_and_well_formed():
    listed = (ROOT / "models/meson.build").read_text()
    used = {row["model"] for row in CPUS} | {model.get("inherits") for model in MODELS.values()}
    assert used - {None} == set(MODELS)
    assert CPUS[-1] == {"model": "generic", "cpus": ["*"]}
    for name in MODELS:
        assert f"'events/{name}.json'" in listed
        assert set(events_of(name)) >= set(MODELS["generic"]["events"])
        for event in MODELS[name]["events"].values():
            assert len({"terms", "sysfs", "generic"} & set(event)) <= 1


@pytest.mark.parametrize("cpu, pmu, files", TABLES)
def test_codes_are_the_vendors(shared, cpu, pmu, files):
    tables = [json.loads(path.read_text()) for path in (shared / "data/tables").glob(files)]
    records = {record["EventName"]: record for table in tables
               for record in (table.get("Events", []) if isinstance(table, dict) else table)
               if "EventName" in record}
    events = list(coded_events(cpu, pmu))
    assert len(events) >= 4
    for vendor, code, umask in events:
        stem, _, masks = vendor.partition(".")
        patterns = [f"{stem}.{mask}" for mask in masks.split("+")] if masks else [stem]
        parts = [records[name] for pattern in patterns for name in fnmatch.filter(records, pattern)]
        assert {int(part["EventCode"].split(",")[0], 0) for part in parts} == {code}, vendor
        umasks = [int(part.get("UMask", "0"), 0) for part in parts]
        assert functools.reduce(int.__or__, umasks) == umask, vendor


def test_codes_are_those_of_libpfm4(shared):
    with (shared / "data/encodings.tsv").open() as file:
        known = {(row["cpu_id"], row["event"]): int(row["config"], 0)
                 for row in csv.DictReader(file, delimiter="\t")}
    pairs = [(known[cpu, vendor], code >> 8 << 32 | umask << 8 | code & 0xff)
             for cpu in {cpu for cpu, _ in known}
             for vendor, code, umask in coded_events(cpu, "cpu") if (cpu, vendor) in known]
    assert len(pairs) >= 15 and all(theirs == ours for theirs, ours in pairs)


def test_arm_names_are_in_each_neoverse_table(shared):
    for core in ("neoverse-n1", "neoverse-n2-v2"):
        folder = shared / "data/tables/linux-pmu-events/arch/arm64/arm" / core
        text = "".join(path.read_text() for path in folder.glob("*.json"))
        names = {name.lower() for name in re.findall(r'"ArchStdEvent": "(\w+)"', text)}
        assert {events_of("arm")[name]["sysfs"] for name in PORTABLE.split(",")} <= names


def opened(tacho):
    return [(call["type"], call["config"]) for call in tacho.opens() if call["status"] >= 0]


@pytest.mark.parametrize("machine, codes", [
    ("ivy-bridge", {4: [0x151, 0x7f1, 0x412e, 0x8208]}),
    ("skylake-sp", {4: [0x151, 0x3f24, 0x412e, 0xe08]}),
    ("alder-lake", {4: [0x151, 0x3f24, 0x412e, 0xe12], 10: [0x8d1, 0x10d1, 0x412e, 0xe08]}),
    ("zen4", {4: [0xff44, 0x964, 0xdc44, 0xf045]}),
    ("neoverse-v2", {8: [0x3, 0x17, 0x37, 0x34]}),
    ("kunpeng-920", {8: [0x3, 0x17, 0x37, 0x34]}),
])
def test_portable_names_open_each_cores_own_code(sim, machine, codes):
    tacho = sim(machine)
    tacho("stat", "-e", PORTABLE, "true")
    assert set(opened(tacho)) >= {(pmu, code) for pmu in codes for code in codes[pmu]}


def test_intels_basic_names_need_no_table(sim):
    names = ["CPU_CLK_UNHALTED." + name for name in
             ("THREAD", "THREAD_P", "REF", "REF_P", "TOTAL_CYCLES")]
    tacho = sim("skylake-sp")
    result = tacho.json("stat", "-e", ",".join(names) + ",inst_retired.any,THREAD_ACTIVE",
                        "true")
    assert all(row["quality"] in ("measured", "scaled") for row in result["counters"])
    assert {(4, 0x3c), (4, 0x13c), (4, 0x280003c), (4, 0x300)} <= set(opened(tacho))


def test_an_unknown_cpu_gets_the_generic_events(sim):
    result = sim("skylake-sp", cpuid={"vendor": "CentaurHauls"}).json(
        "stat", "-e", "cycles,l1d-misses,l2-misses", "true")
    assert [row["quality"] for row in result["counters"]] == ["measured", "measured", "unsupported"]
    assert "knows no such event" in result["notes"][0]["cause"]
