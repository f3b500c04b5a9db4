"""What record asks of a PMU, and what it makes of the answers, on simulated machines."""

import pytest

from support.recording import record, samples
from support.results import notes
from support.simulator import scripted, symbols

INSTRUCTIONS = "0xc0"
SKYLAKE_GHZ = 3


@pytest.fixture
def loops(program):
    return program("two_loops.c", "-no-pie")


def total(found, event, function):
    return sum(sample.period for sample in found
               if sample.event == event and sample.stack[:1] == [function])


@pytest.mark.parametrize("parts, inherited", [((), True), (("linux-4.15",), False)])
def test_a_group_gives_each_function_its_cpi(sim, perf, loops, parts, inherited):
    rates = scripted(loops, first={"rates": {INSTRUCTIONS: SKYLAKE_GHZ / 4}},
                     second={"rates": {INSTRUCTIONS: SKYLAKE_GHZ / 0.5}})
    tacho = sim("skylake-sp", *parts, functions=rates)
    record(tacho, "--cpi", loops, 300)
    found = samples(perf)
    for function, cpi in (("first", 4), ("second", 0.5)):
        assert total(found, "cycles", function) / total(
            found, "instructions", function) == pytest.approx(cpi, rel=0.25)
    members = [call for call in tacho.opens() if call["status"] >= 0 and call["group_fd"] >= 0]
    assert {bool(call["inherit"]) for call in members} == {inherited}


def test_a_group_counts_every_fault_on_this_kernel(tacho, perf, perf_events):
    record(tacho, "-e", "{page-faults,minor-faults}:uS", "-c", 50, "/usr/bin/python3", "-Sc",
           "import mmap\nm = mmap.mmap(-1, 4000 * mmap.PAGESIZE)\n"
           "m[::mmap.PAGESIZE] = bytes(4000)")
    counted = sum(sample.period for sample in samples(perf) if sample.event == "minor-faults")
    assert 4000 < counted < 6000


@pytest.mark.parametrize("machine, source", [
    ("skylake-sp", "precise"), ("alder-lake", "precise"), ("neoverse-v2", "pmu"),
    ("vm-no-pmu", "timer")])
def test_the_best_source_is_used(sim, perf, loops, machine, source):
    result = record(sim(machine), loops, 40)
    assert result["sampling"]["source"] == source
    assert len(samples(perf)) == result["sampling"]["samples"] > 0


def test_precise_samples_do_not_skid(sim, perf, loops):
    tacho = sim("skylake-sp",
                functions=scripted(loops, first={"skids_to": symbols(loops)["second"].start}))
    record(tacho, "-e", "cycles", loops, 40)
    assert total(samples(perf), "cycles", "first") == 0
    record(tacho, loops, 40)
    assert total(samples(perf), "cycles", "first") > 0


def test_branches_and_their_call_stacks_reach_perf(sim, perf, loops):
    places = symbols(loops)
    call = {"from": places["work"].start + 1, "to": places["first"].start, "flags": 0}
    tacho = sim("skylake-sp", functions=scripted(loops, first={"branches": [call]}))
    record(tacho, "-b", loops, 40)
    assert f"{call['from']:#x}/{call['to']:#x}/" in perf("script", "-F", "brstack").stdout
    record(tacho, "--call-graph", "lbr", loops, 40)
    assert "USER|CALL_STACK" in perf("evlist", "-v").stdout
    assert any(sample.stack[:1] == ["first"] and "work" in sample.stack
               for sample in samples(perf))


@pytest.mark.parametrize("machine, cause", [("vm-no-pmu", "no PMU"), ("neoverse-v2", "branches")])
def test_branches_are_not_replaced_by_a_timer(sim, machine, cause):
    assert cause in sim(machine)("record", "-b", "true", status=125).stderr


def test_data_addresses_are_taken(tacho, perf, perf_events):
    address = tacho("record", "-d", "-e", "page-faults:u", "-c", 1, "/usr/bin/python3", "-Sc",
                    "import ctypes, mmap\nm = mmap.mmap(-1, 4096)\nm[0] = 1\n"
                    "print(f'{ctypes.addressof(ctypes.c_char.from_buffer(m)):x}')").stdout
    assert address.strip() in perf("script", "-F", "addr").stdout.split()


def test_a_frequency_above_the_limit_is_lowered(sim):
    result = record(sim("skylake-sp", sysctl={"perf_event_max_sample_rate": 2500}), "true")
    assert "lowered to 2,500" in notes(result)
