"""First runs on simulated machines, where the kernel's drivers have rules that are easy to miss."""

import pytest

from support.recording import record
from support.results import by, notes
from support.simulator import scripted


@pytest.fixture
def burn(program):
    return program("burn.c", "-pthread")


def guest(sim, machine, *parts, silent):
    """The hypervisor lets the events of the codes `silent` open, and they count nothing."""
    return sim(machine, "kvm", *parts, pmus={"cpu": {"rates": dict.fromkeys(silent, 0)}})


@pytest.mark.parametrize("machine, counters", [
    ("skylake-sp", 4), ("sapphire-rapids", 8), ("zen4", 6), ("neoverse-v2", 6)])
def test_the_counters_are_found_although_drivers_pass_over_disabled_events(sim, machine, counters):
    assert [pmu["counters"] for pmu in sim(machine).json("doctor")["pmus"]
            if pmu["core"]] == [counters]


@pytest.mark.parametrize("machine", ["skylake-sp", "zen4"])
@pytest.mark.parametrize("option", ["-g", "--call-graph=dwarf"])
def test_stacks_are_copied_where_the_registers_fit_the_address(sim, machine, option):
    assert record(sim(machine), option, "true")["sampling"]["source"] == "pmu"


def test_a_user_gets_ibs_where_the_driver_can_filter(sim):
    tacho = sim("zen4", "unprivileged", "ibs-filter")
    assert tacho.json("mem misses", "--", "true")["memory"]["source"] == "ibs"
    assert record(tacho, "-e", "cycles:pp", "true")["sampling"]["source"] == "precise"


def test_ibs_is_not_used_before_it_told_of_data(sim, whole_machine):
    result = sim("zen4", "linux-4.15").json("mem misses", "-a", "--", "true")
    assert result["memory"]["source"] == "decoded" and "Linux 6.1" in notes(result)


@pytest.mark.parametrize("machine, event, cause", [
    ("zen4 unprivileged", "cycles:pp", "perf_event_paranoid=1"),
    ("zen4", "cycles:ppu", "Linux 6.14"),
    ("zen4 linux-4.15", "ibs_op//", "Linux 6.2"),
    ("zen4", "instructions:p", "only cycles"),
    ("sapphire-rapids", "cpu/mem-loads/pp -d", "{cpu/mem-loads-aux/,"),
    ("sapphire-rapids", "topdown-retiring", "slots"),
    ("skylake-sp unprivileged", "cycles -j any,k", "perf_event_paranoid=1"),
    ("skylake-sp kvm", "instructions:pp", "this VM (KVM)"),
    ("skylake-sp kvm", "LLC-load-misses", "this VM (KVM)"),
    ("neoverse-v2", "arm_spe_0//", "tacho mem record"),
    ("neoverse-v2", "instructions:I", ":I"),
])
def test_a_refusal_names_the_drivers_reason(sim, machine, event, cause):
    run = sim(*machine.split())("record", "-e", *event.split(), "true", status=125)
    assert cause in " ".join(run.stderr.split())


def test_spe_is_placed_in_time_under_the_clock_of_diagnose(sim, program):
    """A user's SPE has no context packets, so only its time says whose an operation is."""
    loops = program("two_loops.c", "-no-pie")
    miss = {"address": 0x1000, "weight": 300, "spe_events": 0x31e, "spe_source": 14}
    tacho = sim("neoverse-v2", "unprivileged",
                functions=scripted(loops, first={"accesses": [miss]}))
    result = tacho.json("diagnose", "sh", "-c", f"{loops} 60; exec true")
    assert {row["symbol"] for row in result["misses"]} == {"first"}
    # Pages can be placed, and memory bounded, only if the trace comes while the program runs.
    assert all(0 < call["aux_watermark"] <= 1 << 16 for call in tacho.opens()
               if call["pmu"] == "arm_spe_0")


@pytest.mark.parametrize("extended_types", [True, False])
def test_big_and_little_cores_are_added_up(sim, burn, extended_types):
    result = sim("big-little", kernel={"extended_types": extended_types}).json(
        "stat", "-e", "cycles,instructions", burn, 20)
    assert by(result["metrics"], "name")["cpi"]["value"] == pytest.approx(
        (0.25 * 1.8 + 0.75 * 2.4) / (0.25 * 1.8 + 0.75 * 4.8), rel=0.02)


def test_big_and_little_cores_are_sampled_on_an_older_kernel(sim, burn):
    tacho = sim("big-little", kernel={"extended_types": False})
    assert record(tacho, burn, 20)["sampling"]["source"] == "pmu"
    assert {call["pmu"] for call in tacho.opens() if call["status"] >= 0} >= {"armv8_cortex_a55"}


def test_top_down_shares_join_the_slots_before_them(sim, burn):
    slots, retiring, _ = sim("sapphire-rapids").json(
        "stat", "-e", "slots,topdown-retiring,topdown-be-bound", burn, 5)["counters"]
    assert retiring["value"] / slots["value"] == pytest.approx(0.4, abs=0.02)


def test_the_most_precise_group_stays_off_ibs(sim):
    result = record(sim("zen4"), "-e", "{cycles,instructions}:PS", "true")
    assert result["sampling"]["source"] == "pmu"


def test_apples_cores_count_only_with_guests_left_out(sim, burn):
    tacho = sim("neoverse-v2", pmus={"armv8_pmuv3_0": {"needs_exclude_guest": True}})
    assert tacho.json("stat", "-e", "cycles", burn, 5)["counters"][0]["value"] > 0


def test_a_count_that_a_hypervisor_holds_at_0_is_not_shown(sim, burn):
    result = guest(sim, "skylake-sp", silent=["0xc4", "0x412e", "0x10d1"]).json(
        "stat", "-e", "cycles,branches,cache-misses,r10d1", burn, 20)
    values = {row["event"]: row["value"] for row in result["counters"]}
    assert values.pop("cycles") > 0
    assert values == {"branches": None, "cache-misses": None, "r10d1": 0}
    assert "this VM (KVM)" in notes(result) and "have been counted: r10d1." in notes(result)


def test_a_cycle_counter_that_stands_still_gives_way_to_the_timer(sim, burn):
    result = record(guest(sim, "skylake-sp", silent=["0x3c"]), burn, 30)
    assert result["sampling"]["source"] == "timer" and "count nothing" in notes(result)


def test_silent_events_do_not_read_as_a_stalled_back_end(sim, burn):
    tacho = guest(sim, "skylake-sp", "no-smt", silent=["0x19c", "0x10e", "0x2c2", "0x10d"])
    result = tacho.json("topdown", "-l1", burn, 20)
    assert [row["percent"] for row in result["topdown"]] == [None] * 4
    assert not result["findings"] and "hypervisor" in notes(result)


def test_retiring_may_round_to_0_in_the_metrics_register(sim, burn):
    tacho = sim("sapphire-rapids", pmus={"cpu": {"rates": {"0x8000": 0, "0x8300": 16.8}}})
    nodes = by(tacho.json("topdown", "-l1", burn, 20)["topdown"], "key")
    assert nodes["backend_bound"]["percent"] == pytest.approx(70, abs=1)


@pytest.mark.parametrize("machine", ["sapphire-rapids", "neoverse-v2"])
def test_the_samples_of_diagnose_do_not_take_turns_with_its_counts(sim, burn, machine):
    sampling = sim(machine).json("diagnose", burn, 100)["sampling"]
    assert sampling["cpu_seconds"] > 0.09


def test_cobalt_100_has_the_tree_and_the_erratum_of_its_core(sim, burn):
    trees = [{row["key"]: row["percent"] for row in
              sim("neoverse-v2", midr=midr).json("topdown", "-l1", burn, 10)["topdown"]}
             for midr in ("0x000000006d0fd490", "0x00000000410fd490", "0x00000000410fd493")]
    assert trees[0] == pytest.approx(trees[1], abs=0.5) != trees[2]
