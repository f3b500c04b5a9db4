"""tacho topdown, live on the simulated machines."""

import csv
import json
import os
import re
import shlex

import pytest

from support import process
from support.results import notes
from support.simulator import scripted
from support.tables import (CASES, INTEL, INTEL_EVENTS, LINUX, events, intel_metric, intel_tree,
                            read_counts)

# What the machines' rates were worked out from.
LEVEL_1 = {"frontend_bound": 20, "bad_speculation": 10, "backend_bound": 30, "retiring": 40}
INTEL_TREE = {**LEVEL_1, "fetch_latency": 15, "fetch_bandwidth": 5, "branch_mispredicts": 8,
              "machine_clears": 2, "memory_bound": 25, "core_bound": 5, "light_operations": 35,
              "heavy_operations": 5}
KNOWN = {
    "ivy-bridge": INTEL_TREE, "skylake-sp": INTEL_TREE, "sapphire-rapids": INTEL_TREE,
    "alder-lake": INTEL_TREE,
    "neoverse-v2": {**LEVEL_1, "backend_mem_bound": 75, "backend_in_core": 25},
    "zen4": {**LEVEL_1, "smt_contention": 0, "frontend_bound_latency": 15,
             "frontend_bound_bandwidth": 5, "bad_speculation_mispredicts": 8,
             "bad_speculation_pipeline_restarts": 2, "backend_bound_memory": 25,
             "backend_bound_cpu": 5, "retiring_fastpath": 35, "retiring_microcode": 5},
    "kunpeng-920": {**LEVEL_1, "backend_bound": 45, "retiring": 25, "fetch_latency_bound": 15,
                    "fetch_bandwidth_bound": 5, "branch_mispredicts": 8, "machine_clears": 2,
                    "memory_bound": 35, "core_bound": 10},
}
# Golden Cove's slots, of 24 a nanosecond: 10% retiring, 70% bad speculation and 10% for each end.
GUESSING = {"0x8000": 2.4, "0x8100": 16.8, "0x8200": 2.4, "0x8300": 2.4, "0x8500": 14.4,
            "0x8600": 1.2, "0x8700": 1.2}


@pytest.fixture
def burn(program):
    return program("burn.c", "-pthread")


def percents(result, pmu=None):
    return {row["key"]: row["percent"] for row in result["topdown"] if row.get("pmu", pmu) == pmu}


def bottlenecks(result):
    return [row["key"] for row in result["topdown"] if row["bottleneck"]]


def refused(tacho):
    """The counters are probed, by opening events of code 0xc5 until one is refused."""
    return [call for call in tacho.opens()
            if call["status"] < 0 and (call["config"], call["read_format"]) != (0xc5, 0)]


@pytest.mark.parametrize("watchdog", [0, 1])
@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize("machine", KNOWN)
def test_the_known_shares_are_recovered(sim, burn, machine, threads, watchdog):
    tacho = sim(machine, threads_per_core=threads, sysctl={"nmi_watchdog": watchdog})
    result = tacho.json("topdown", burn, 20)
    found = percents(result, "cpu_core" if machine == "alder-lake" else None)
    assert found == pytest.approx(KNOWN[machine], abs=1)
    assert not refused(tacho)


@pytest.mark.parametrize("machine", ["skylake-sp", "sapphire-rapids", "zen4", "neoverse-v2"])
def test_it_needs_no_root(sim, burn, machine):
    result = sim(machine, "unprivileged").json("topdown", burn, 20)
    assert percents(result) == pytest.approx(KNOWN[machine], abs=1)
    assert "user space only" in notes(result)


def test_a_hybrid_cpu_has_a_tree_for_each_core_type(sim, burn):
    result = sim("alder-lake").json("topdown", "-l1", burn, 20)
    assert percents(result, "cpu_atom") == pytest.approx(
        {"frontend_bound": 30, "bad_speculation": 10, "backend_bound": 40, "retiring": 20}, abs=1)
    assert [row["time_percent"] for row in result["method"]] == pytest.approx([75, 25], abs=1)
    assert {row["quality"] for row in result["topdown"]} == {"measured"}


def test_a_core_type_that_the_task_never_ran_on_is_left_out(sim, burn):
    tacho = sim("alder-lake", pmus={"cpu_core": {"time_share": 1}, "cpu_atom": {"time_share": 0}})
    result = tacho.json("topdown", burn, 20)
    assert {row["pmu"] for row in result["topdown"]} == {"cpu_core"}
    assert not result["notes"]


def test_a_vm_with_fewer_counters_gets_smaller_groups(sim, burn):
    tacho = sim("kunpeng-920", pmus={"armv8_pmuv3_0": {"counters": "0-3"}})
    assert percents(tacho.json("topdown", burn, 20)) == pytest.approx(KNOWN["kunpeng-920"], abs=1)
    assert not refused(tacho)


# The same shares from the general counters, with three fixed counters in CPUID or no sysfs events.
PLAIN_SLOTS = {"0x1a4": 24, "0x19c": 4.8, "0x2a4": 7.2, "0x2c2": 9.6, "0x600019c": 0.6,
               "0x8a4": 1.92, "0x10a4": 6, "0x1c2": 1.2, "0x400": 0, "0x8000": 0}
GUESTS = [{"cpuid": {"leaves": {"0xa": ["0x8300002", 0, 0, "0x603"]}},
           "pmus": {"cpu": {"rates": PLAIN_SLOTS}}},
          {"pmus": {"cpu": {"rates": PLAIN_SLOTS,
                            "sysfs": {"events": {"topdown-retiring": None, "slots": None}}}}}]


@pytest.mark.parametrize("guest", GUESTS, ids=["cpuid", "sysfs"])
def test_a_vm_without_the_slots_counter_uses_general_ones(sim, burn, guest):
    tacho = sim("sapphire-rapids", **guest)
    assert percents(tacho.json("topdown", burn, 20)) == pytest.approx(INTEL_TREE, abs=1)
    assert not refused(tacho)
    count, analyse = tacho("topdown", "--print-perf-command", burn, 20).stdout.splitlines()
    tacho(*shlex.split(count)[1:])
    result = sim("vm-no-pmu").json(*shlex.split(analyse.removeprefix("# then: tacho ")))
    assert percents(result) == pytest.approx(INTEL_TREE, abs=1)


@pytest.mark.parametrize("machine", ["ivy-bridge", "skylake-sp"])
def test_a_vm_with_smt_cannot_count_the_other_thread(sim, burn, machine):
    tacho = sim(machine, pmus={"cpu": {"sysfs": {"format": {"any": None}}}})
    assert percents(tacho.json("topdown", burn, 20)) == pytest.approx(INTEL_TREE, abs=1)


def test_an_event_too_new_for_the_kernel_fails_its_metric_alone(sim, workdir):
    new = {"EventName": "A.NEW", "EventCode": "0xC4", "CounterMask": "2", "Equal": "1"}
    tables = intel_tree(workdir / "tables", INTEL_EVENTS + [new],
                        [intel_metric("old", "a", "A.B"), intel_metric("new", "a", "A.NEW")])
    result = sim("skylake-sp").json("stat", "-M", "old,new", "--tables", tables, "true")
    values = {row["name"]: row["value"] for row in result["metrics"]}
    assert values["old"] > 0 and values["new"] is None


def test_a_hidden_slots_counter_is_not_counted_as_zero(sim):
    result = sim("sapphire-rapids", **GUESTS[1]).json("stat", "-e", "cycles,TOPDOWN.SLOTS", "true")
    assert result["counters"][1]["quality"] == "unsupported"


@pytest.mark.parametrize("tables", [LINUX, INTEL], ids=["linux", "intel"])
def test_the_vendors_trees_do_without_the_slots_counter_too(sim, shared, burn, tables):
    result = sim("sapphire-rapids", **GUESTS[0]).json("topdown", "--tables", tables, burn, 20)
    assert percents(result) == pytest.approx(INTEL_TREE, abs=1)


@pytest.mark.parametrize("turn_ms, named", [(1, True), (100, False)])
def test_the_margin_follows_the_kernels_turns(sim, burn, turn_ms, named):
    tacho = sim("zen4", pmus={"cpu": {"sysfs": {"perf_event_mux_interval_ms": turn_ms}}})
    assert bool(bottlenecks(tacho.json("topdown", burn, 100))) == named


@pytest.mark.parametrize("machine", ["ivy-bridge", "skylake-sp"])
def test_a_short_steady_run_on_four_counters_has_a_verdict(sim, burn, machine):
    assert bottlenecks(sim(machine).json("topdown", burn, 80)) == ["memory_bound"]


def test_the_bottleneck_is_marked_and_explained(sim, burn):
    tacho = sim("sapphire-rapids")
    result = tacho.json("topdown", burn, 20)
    assert bottlenecks(result) == ["memory_bound"]
    assert {row["key"] for row in result["topdown"] if row["over_threshold"]} == {
        "frontend_bound", "fetch_latency", "backend_bound", "memory_bound"}
    [finding] = result["findings"]
    assert (finding["kind"], finding["node"]) == ("topdown", "Memory_Bound") and finding["advice"]
    text = tacho("topdown", burn, 20).stderr
    assert re.search(r"! +Memory_Bound +2\d\.\d% +100% +<==\n +Work waited for loads", text)
    assert "Core_Bound" not in text and max(map(len, text.splitlines())) <= 80
    text = tacho("topdown", "-v", "--no-desc", burn, 20).stderr
    assert re.search(r"<==\n +Core_Bound", text)


@pytest.mark.parametrize("machine, rates, cause", [
    ("zen4", {"0x100001ea0": 12.6}, "level 1 adds up to 1"),
    ("skylake-sp", {"0x19c": 1600}, "came out as"),
    ("zen4", {"0x1000001a0": 5.2, "0x100001ea0": 5.3}, "too close to rank"),
])
def test_a_doubtful_verdict_is_withheld(sim, burn, machine, rates, cause):
    result = sim(machine, pmus={"cpu": {"rates": rates}}).json("topdown", burn, 20)
    assert not bottlenecks(result) and not result["findings"]
    assert cause in notes(result)
    assert all(0 <= percent <= 100 for percent in percents(result).values())


def test_groups_that_never_run_give_no_numbers(sim, burn):
    result = sim("neoverse-v2", pmus={"armv8_pmuv3_0": {"taken": 1}}).json(
        "topdown", "-l1", burn, 20)
    assert set(percents(result).values()) == {None}
    assert "free counters" in notes(result)


def test_no_multiplex_runs_once_for_each_group(sim, burn):
    tacho = sim("zen4", "no-watchdog")
    run = tacho("topdown", "--no-multiplex", "--format", "json", burn, 20)
    result = json.loads(run.stderr)
    assert result["run"]["runs"] == run.stdout.count("ready") > 1
    assert {row["running_percent"] for row in result["topdown"]} == {100}
    assert percents(result) == pytest.approx(KNOWN["zen4"], abs=1)
    assert bottlenecks(result) == ["backend_bound_memory"]


def test_a_failed_command_is_not_run_again(sim):
    run = sim("zen4")("topdown", "--no-multiplex", "sh", "-c", "echo ran; exit 3", status=3)
    assert run.stdout == "ran\n" and "further runs" in run.stderr


def test_drilldown_counts_only_below_the_bottleneck(sim, burn):
    result = sim("sapphire-rapids").json("topdown", "--drilldown", burn, 20)
    assert set(percents(result)) == {*LEVEL_1, "memory_bound", "core_bound"}
    assert (bottlenecks(result), result["run"]["runs"]) == (["memory_bound"], 2)
    assert "tacho tables fetch" in notes(result)


@pytest.mark.parametrize("nodes, chosen", [
    ("+memory_bound", {*LEVEL_1, "memory_bound"}),
    ("Backend*,-Core_Bound", {*LEVEL_1, "memory_bound"}),
    ("+Backend_Bound.Core_Bound^", {*LEVEL_1, "memory_bound", "core_bound"}),
    ("!Frontend_Bound*/1,Fetch_Latency", {"frontend_bound", "fetch_latency"}),
])
def test_nodes_are_added_and_removed(sim, nodes, chosen):
    result = sim("sapphire-rapids").json("topdown", "-l1", "--nodes", nodes, "true")
    assert set(percents(result)) == chosen


@pytest.mark.parametrize("flag, kept, dropped", [("--user", "user", "kernel"),
                                                 ("--kernel", "kernel", "user")])
def test_one_mode_can_be_counted(sim, flag, kept, dropped):
    tacho = sim("sapphire-rapids")
    tacho("topdown", flag, "true")
    assert {(call[f"exclude_{kept}"], call[f"exclude_{dropped}"])
            for call in tacho.opens() if call["read_format"]} == {(0, 1)}


def test_a_deeper_level_shows_all_there_is(sim):
    result = sim("sapphire-rapids").json("topdown", "-l9", "true")
    assert set(percents(result)) == set(INTEL_TREE) and "tacho tables fetch" in notes(result)


def test_whole_cores_are_counted_with_both_threads(sim, whole_machine):
    tacho = sim("skylake-sp")
    result = tacho.json("topdown", "--core", "S0-C0", "--duration", 0.1)
    assert percents(result) == pytest.approx(INTEL_TREE, abs=1)
    assert {row["quality"] for row in result["topdown"]} == {"scaled"}
    assert {call["cpu"] for call in tacho.opens() if call["config"] == 0x20003c} == set(
        sorted(os.sched_getaffinity(0) | {0})[:2])


@pytest.mark.parametrize("flag, key", [("--per-core", "core"), ("--per-socket", "socket"),
                                       ("-A", "cpu")])
def test_results_can_be_split(sim, whole_machine, flag, key):
    result = sim("kunpeng-920").json("topdown", "-l1", flag, "--duration", 0.05)
    places = [row[key] for row in result["topdown"] if row["bottleneck"]]
    assert len(set(places)) == len(places) == (1 if key == "socket" else os.cpu_count())


def test_intervals_show_the_phases(sim, burn):
    tacho = sim("sapphire-rapids", pmus={"cpu": {"later": {"after_ms": 100, "rates": GUESSING}}})
    result = tacho.json("topdown", "-I", 20, burn, 200)
    phases = bottlenecks(result)
    assert phases[0] == "memory_bound" and "branch_mispredicts" in phases[-2:]
    assert all("time" in row for row in result["topdown"])
    assert {"Memory_Bound", "Branch_Mispredicts"} <= {row["node"] for row in result["findings"]}
    with tacho.terminal("topdown", "-I", 20, burn, 60) as screen:
        screen.expect("██████████")
        screen.finish()


def test_x_writes_toplevs_columns(sim, burn):
    lines = sim("sapphire-rapids")("topdown", "-x", ";", "-I", 20, burn, 50).stderr.splitlines()
    rows = list(csv.DictReader(lines, delimiter=";"))
    row = next(row for row in rows if row["Bottleneck"] == "<==")
    assert row["Area"] == "Backend_Bound.Memory_Bound" and abs(float(row["Value"]) - 25) < 1
    assert row["Sample"] == "MEM_LOAD_RETIRED.L2_MISS"
    assert all(float(row["Timestamp"]) > 0 for row in rows)


def test_x_says_why_there_is_no_verdict(sim, burn):
    tacho = sim("zen4", pmus={"cpu": {"rates": {"0x100001ea0": 12.6}}})
    last = tacho("topdown", "-x,", burn, 20).stderr.splitlines()[-1]
    assert last.startswith("# No bottleneck") and "adds up to 1" in last and "," not in last


def test_x_keeps_the_core_types_of_a_socket_apart(sim, whole_machine):
    text = sim("alder-lake")("topdown", "-x,", "--per-socket", "--duration", 0.05).stdout
    assert {"S0-cpu_core", "S0-cpu_atom"} <= {line.split(",")[0] for line in text.splitlines()}


@pytest.mark.parametrize("machine, pmu, code, event", [
    ("ivy-bridge", "cpu", "0x10d1", "MEM_LOAD_UOPS_RETIRED.L2_MISS"),
    ("skylake-sp", "cpu", "0x10d1", "MEM_LOAD_RETIRED.L2_MISS"),
    ("sapphire-rapids", "cpu", "0x10d1", "MEM_LOAD_RETIRED.L2_MISS"),
    ("alder-lake", "cpu_core", "0x10d1", "MEM_LOAD_RETIRED.L2_MISS"),
    ("zen4", "ibs_op", "0x0", "IBS"),
])
def test_locate_finds_the_culprit_and_not_the_hottest(sim, program, machine, pmu, code, event):
    workload = program("culprit.c", "-no-pie")
    script = scripted(workload, culprit={"rates": {code: 0.1}, "skids_to": 0x1000})
    tacho = sim(machine, functions=script, pmus={pmu: {"rates": {code: 0.0001}, "half": None}})
    result = tacho.json("topdown", "--no-multiplex", "--locate", workload, 30)
    assert event in result["located"]["event"] and result["located"]["precise"]
    assert result["profile"][0]["symbol"] == result["findings"][0]["symbol"] == "culprit"
    assert result["lines"][0]["file"].endswith("culprit.c")


@pytest.mark.parametrize("parts", [[], ["unprivileged"]], ids=["root", "user"])
@pytest.mark.parametrize("machine", ["neoverse-v2", "kunpeng-920"])
def test_locate_finds_the_slow_loads_with_spe(sim, program, machine, parts):
    workload = program("culprit.c", "-no-pie")
    script = scripted(workload, innocent={"accesses": [{"weight": 4}]},
                      culprit={"accesses": [{"weight": 300}]})
    result = sim(machine, *parts, functions=script).json("topdown", "--locate", workload, 80)
    assert result["located"]["precise"]
    assert [row["symbol"] for row in result["profile"]] == ["culprit"]


def test_locate_says_when_it_cannot_be_precise(sim, program):
    result = sim("neoverse-v2", pmus={"arm_spe_0": None}).json(
        "topdown", "-l1", "--locate", program("culprit.c", "-no-pie"), 30)
    assert (result["located"]["event"], result["located"]["precise"]) == ("cycles", False)
    assert "all cycles" in notes(result) and "shortly after" in notes(result)


def test_a_cpu_without_a_method_gets_cpi_and_is_told(sim, burn):
    nehalem = sim("ivy-bridge", cpuid={"leaves": {"0x1": ["0x106a5"]}})
    result = nehalem.json("topdown", burn, 20)
    assert not result["topdown"] and "no top-down method" in notes(result)
    cpi = next(row for row in result["metrics"] if row["name"].lower() == "cpi")
    assert cpi["value"] == pytest.approx(0.5, abs=0.02)
    assert re.search(r"^cpi,0\.[45]\d,", nehalem("topdown", "-x,", burn, 20).stderr, re.M | re.I)


def test_another_cpus_formulas_get_a_warning(sim):
    result = sim("neoverse-v2").json("topdown", "--cpu-id", "0x481fd010", "true")
    assert "this is 0x00000000410fd4f0" in notes(result)


def test_without_a_pmu_it_says_what_works(sim):
    run = sim("vm-no-pmu")("topdown", "echo", "ran", status=125)
    assert not run.stdout and "exposes no PMU" in run.stderr and "tacho diagnose" in run.stderr


def test_denied_counters_stop_it_before_the_command(sim):
    run = sim("zen4", "debian")("topdown", "echo", "ran", status=125)
    assert not run.stdout and "perf_event_paranoid=2" in run.stderr


@pytest.mark.parametrize("args, status, message", [
    ("--nodes Memory_Bund true", 2, "Memory_Bound"),
    ("--nodes Retiring/x true", 2, "not a level"),
    ("--core S9-C0 true", 2, "no online core S9-C0"),
    ("--core zero true", 2, "not a core"),
    ("-l0 true", 2, "-l"),
    ("--user --kernel true", 2, "exclude each other"),
    ("--locate -I 100 true", 2, "several runs"),
    ("--locate -x, true", 2, "no columns"),
    ("--drilldown -a", 2, "--duration"),
    ("-i counts.csv true", 2, "-i"),
    ("./missing", 127, "missing"),
])
def test_a_mistake_gets_one_message(sim, args, status, message):
    assert message in sim("sapphire-rapids")("topdown", *args.split(), status=status).stderr


@pytest.mark.parametrize("parts", [[], ["unprivileged"]], ids=["root", "user"])
@pytest.mark.parametrize("machine", KNOWN)
def test_what_the_perf_command_counts_can_be_analysed(sim, burn, workdir, machine, parts):
    """tacho stat stands in for perf, which cannot run on the simulated kernel."""
    tacho = sim(machine, *parts)
    count, analyse = tacho("topdown", "--print-perf-command", burn, 20).stdout.splitlines()
    tacho(*shlex.split(count)[1:])
    elsewhere = sim("vm-no-pmu")
    result = elsewhere.json(*shlex.split(analyse.removeprefix("# then: tacho ")))
    found = percents(result, "cpu_core" if machine == "alder-lake" else None)
    assert found == pytest.approx(KNOWN[machine], abs=1)


def test_the_perf_command_keeps_the_users_words(tacho):
    text = tacho("topdown", "--print-perf-command", "--cpu-id", "AuthenticAMD-25-11-1", "-C", "1,3",
                 "--", "echo", "a b; $c").stdout
    script = 'perf() { printf "%s\\n" "$@"; }\n' + text
    assert process.run("sh", "-c", script).stdout.splitlines()[-6:] == [
        "-a", "-C", "1,3", "--", "echo", "a b; $c"]


def rates_of(case, expected, tables):
    """A case's counts as the rates of a machine."""
    counts = read_counts(case / "counts.csv")
    rates = {}
    for name, event in events(expected["cpu_id"], counts, tables, smt=expected["smt"]).items():
        if event.get("spec", "").startswith(("cpu/", "r")) and not event["spec"].endswith("/k"):
            key = hex(event["config"]) + (f" {event['config1']:#x}" if event["extra"] else "")
            rates[key] = counts[name] / counts["duration_time"]
    return rates


@pytest.mark.parametrize("watchdog", [0, 1])
@pytest.mark.parametrize("machine, case, tables", [
    ("ivy-bridge", "ivb-memory-smton", LINUX),
    ("ivy-bridge", "ivb-compute-smtoff", LINUX),
    ("skylake-sp", "skx-memory-smton", INTEL),
    ("skylake-sp", "skx-mixed-smtoff", LINUX),
    ("sapphire-rapids", "spr-frontend-smton", INTEL),
    ("sapphire-rapids", "spr-memory-smtoff", LINUX),
    ("kunpeng-920", "hip08-memory", LINUX),
], ids=lambda value: getattr(value, "name", value))
def test_every_level_is_recovered_with_the_vendors_tables(sim, shared, whole_machine, machine, case,
                                                          tables, watchdog):
    expected = json.loads((CASES / case / "expected.json").read_text())
    pmus = {"armv8_pmuv3_0" if machine == "kunpeng-920" else "cpu": {
        "rates": rates_of(CASES / case, expected, tables)}}
    tacho = sim(machine, pmus=pmus, threads_per_core=1 + expected["smt"],
                sysctl={"nmi_watchdog": watchdog})
    result = tacho.json("topdown", "-l6", "-a", "--duration", 0.3, "--tables", tables,
                        "--const", f"tsc_hz={expected['constants'].get('tsc_hz', 0)}")
    assert not refused(tacho)
    assert "free counters" not in notes(result)
    found = percents(result)
    wanted = {name.lower(): percent for name, percent in expected["nodes"].items()
              if found.get(name.lower()) is not None
              and name not in expected.get("differs_with_linux_6_12_table", {})}
    assert len(wanted) > 0.7 * len(expected["nodes"])
    assert {key: found[key] for key in wanted} == pytest.approx(wanted, abs=2)


def test_drilldown_follows_the_vendors_tree_to_a_leaf(sim, shared, burn):
    case = CASES / "spr-memory-smtoff"
    rates = rates_of(case, json.loads((case / "expected.json").read_text()), LINUX)
    result = sim("sapphire-rapids", "no-smt", pmus={"cpu": {"rates": rates}}).json(
        "topdown", "--drilldown", "--no-multiplex", "--tables", LINUX, burn, 50)
    found = percents(result)
    assert {"dram_bound", "mem_latency"} <= set(found) and not {"fetch_latency", "lcp"} & set(found)
    assert next(row["level"] for row in result["topdown"] if row["bottleneck"]) >= 3
    assert result["findings"][0]["percent"] <= found["dram_bound"]
