"""tacho mem live on the simulator's SPE, PEBS and IBS."""

import platform
import re

import pytest

from support import process
from support.access_data import NEOVERSE_N1, SPE_EVENTS, SPE_SOURCES, Access, data_source
from support.results import findings
from support.simulator import scripted, symbols

MACHINES = {"skylake-sp": "pebs", "sapphire-rapids": "pebs", "alder-lake": "pebs", "zen4": "ibs",
            "neoverse-v2": "spe"}


def script(address, served, latency):
    return {"address": address, "weight": latency, "store": served == "store",
            "data_source": data_source(Access(0, 0, address, served)),
            "spe_events": 0x16 | SPE_EVENTS[served],
            "spe_source": SPE_SOURCES[NEOVERSE_N1].get(served, 0)}


@pytest.fixture
def workload(program):
    return program("sharing/contended.c", "-no-pie")


@pytest.fixture
def machine(sim, workload):
    """Whatever the two threads really do, each writes its field and takes it from the other."""
    stats = symbols(workload)["stats"].start
    functions = scripted(workload, **{
        name: {"accesses": [script(stats + offset, served, latency) for served, latency in
                            (("store", 9), ("peer", 110), ("dram", 300))]}
        for name, offset in (("hit", 8), ("miss", 16))})
    return lambda name, *parts: sim(name, *parts, functions=functions)


def check_line(result):
    line = result["sharing"][0]
    assert (line["kind"], result["memory"]["evidence"]) == ("false", "transfers")
    assert {(each["field"], each["symbol"]) for each in line["accesses"]} == {
        ("stats.hits", "hit"), ("stats.misses", "miss")}
    assert len({(each["field"], each["tid"]) for each in line["accesses"]}) == 2


@pytest.mark.parametrize("name", MACHINES)
def test_the_best_source_is_used(machine, workload, name):
    result = machine(name).json("mem sharing", "--", workload, "atomics")
    assert result["memory"]["source"] == MACHINES[name]
    check_line(result)


def test_golden_cove_gets_its_auxiliary_leader(machine):
    tacho = machine("sapphire-rapids")
    tacho.json("mem misses", "--latency", 20, "--", "true")
    opened = [each for each in tacho.opens() if each["status"] >= 0 and each["cpu"] == 0]
    assert [(each["config"], each["config1"]) for each in opened[:3]] == [
        (0x8203, 0), (0x1cd, 20), (0x2cd, 0)]


def test_an_spe_recording_opens_in_tacho_and_in_perf(machine, workload, tacho, perf):
    summary = machine("neoverse-v2")("mem", "record", "--", workload, "atomics").stderr
    assert ": 0 samples" not in summary
    check_line(tacho.json("mem sharing"))
    misses = tacho.json("mem misses")
    llc = next(row["samples"] for row in misses["miss_totals"] if row["kind"] == "llc")
    assert llc == perf("script", "--itrace=m", "-F", "event").stdout.count("llc-miss") > 0
    assert misses["misses"][0]["object"] == "stats"


def test_hardware_that_is_refused_gives_way_to_decoding(machine):
    tacho = machine("zen4", "unprivileged")
    result = tacho.json("mem sharing", "--", "true")
    assert result["memory"]["source"] == "decoded"
    assert any("IBS" in note["summary"] and note["cause"] for note in result["notes"])
    assert "ibs_op" in tacho("mem", "sharing", "--source", "precise", "true", status=125).stderr


def test_a_machine_without_a_pmu_or_nodes_is_told_so(sim):
    tacho = sim("vm-no-pmu")
    assert any("need SPE, PEBS or IBS" in note["summary"] and "PMU" in note["cause"]
               for note in tacho.json("mem misses", "--", "true")["notes"])
    assert any("only one NUMA node" in note["cause"]
               for note in tacho.json("mem numa", "--", "true")["notes"])


@pytest.mark.parametrize("name", ["skylake-sp", "zen4", "neoverse-v2"])
def test_diagnose_prices_what_the_hardware_saw_in_time(sim, workload, name):
    stats = symbols(workload)["stats"].start
    code = process.run("objdump", "-d", "--disassemble=hit", workload).stdout
    atomic = int(re.search(r"(\w+):\t[^\t]*\t(lock|bl)", code)[1], 16)
    accesses = [{**script(stats + 8, "dram", 300), "ip": atomic}]
    times = 4 if name == "skylake-sp" else 1  # its few samples must be enough for a finding
    result = sim(name, functions=scripted(workload, hit={"accesses": accesses})).json(
        "diagnose", "--", workload, "atomics", times)
    finding, = findings(result, "cache-misses")
    assert finding["symbol"] == "hit" and "of the time" in finding["summary"]


@pytest.mark.skipif(platform.machine() != "x86_64", reason="it reads x86 code")
def test_an_index_whose_store_was_never_sampled_is_not_read_mostly(sim, program):
    queue = program("sharing/ring.c", "-no-pie", "-pthread")
    ring = symbols(queue)["ring"].start
    code = process.run("objdump", "-d", "--disassemble=consume", queue).stdout
    load = int(re.search(r"(\w+):\t[^\t]*\tmov +\w+\(%rip\),", code)[1], 16)
    functions = scripted(queue, produce={"accesses": [script(ring, "store", 9)]},
                         consume={"accesses": [{**script(ring + 8, "peer", 110), "ip": load}]})
    line = sim("skylake-sp", functions=functions).json("mem sharing", "--", queue)["sharing"][0]
    assert (line["kind"], line["pattern"]) == ("false", "written")


def test_unlike_fields_of_two_elements_are_still_elements(sim, program):
    queue = program("sharing/ring.c", "-no-pie", "-pthread")
    totals = symbols(queue)["totals"].start
    functions = scripted(queue, **{
        name: {"accesses": [script(totals + offset, served, 110) for served in ("store", "peer")]}
        for name, offset in (("produce", 8), ("consume", 16))})
    result = sim("zen4", functions=functions).json("mem sharing", "--", queue)
    assert "Pad the elements of totals" in result["findings"][0]["advice"]
