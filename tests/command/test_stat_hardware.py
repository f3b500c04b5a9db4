"""`tacho stat` and `tacho list` on simulated PMUs, whose rates are in tests/sim/machines."""

import pytest

from support.counts import counter, metric, rows, value
from support.results import notes

HARDWARE, CACHE, RAW = 0, 3, 4


@pytest.fixture
def burn(program):
    return [program("burn.c", "-pthread"), 10]


@pytest.mark.parametrize("machine, ghz, cpi", [
    ("skylake-sp", 3, 0.5), ("zen4", 3.5, 1.25), ("neoverse-v2", 2.8, 0.4),
    ("alder-lake", 0.75 * 4 + 0.25 * 3, 3.75 / (0.75 * 8 + 0.25 * 3)),
])
def test_the_metrics_are_the_machines(sim, burn, machine, ghz, cpi):
    result = sim(machine).json("stat", *burn)
    assert metric(result, "frequency") == pytest.approx(ghz, rel=0.02)
    assert metric(result, "cpi") == pytest.approx(cpi, rel=0.02)
    assert rows(result, "metrics", name="cpi")[0]["high"] == (cpi > 0.75)


def test_no_pmu_is_named_once_and_nothing_is_0(sim):
    result = sim("vm-no-pmu").json("stat", "-e", "cycles,r1a8,l2-misses,cpu/event=0x3c/", "true")
    assert {(row["value"], row["quality"]) for row in result["counters"]} == {(None, "unsupported")}
    assert len(result["notes"]) == 1 and "exposes no PMU" in notes(result)


def test_multiplexed_counts_are_scaled_and_say_so(sim, burn):
    tacho = sim("skylake-sp")
    result = tacho.json("stat", "-dd", *burn)
    row = counter(result, "L1-dcache-load-misses")
    assert row["quality"] == "scaled" and 0 < row["running_percent"] < 100
    assert row["value"] == pytest.approx(0.1 * 1e6 * value(result, "task-clock"), rel=0.02)
    assert metric(result, "l1d-miss-rate") == pytest.approx(5, rel=0.02)
    assert metric(result, "branch-mpki") == pytest.approx(1000 * 0.02 / 6, rel=0.02)
    text = tacho("stat", "-dd", *burn).stderr
    assert "scaled from" in text and max(map(len, text.splitlines())) <= 80


def test_a_hybrid_cpu_counts_a_task_once(sim, burn):
    merged = sim("alder-lake").json("stat", "-e", "{cycles,task-clock}", *burn)
    assert counter(merged, "cycles")["quality"] == "measured"
    assert metric(merged, "frequency") == pytest.approx(3.75, rel=0.02)
    apart = sim("alder-lake").json("stat", "--no-merge", "-e", "cycles,instructions", *burn)
    assert metric(apart, "cpi", pmu="cpu_core") == pytest.approx(0.5, rel=0.02)
    assert metric(apart, "cpi", pmu="cpu_atom") == pytest.approx(1, rel=0.02)
    assert sum(row["value"] for row in rows(apart, event="cycles")) == pytest.approx(
        3.75e9 * sum(row["running_ns"] for row in rows(apart, event="cycles")) / 1e9, rel=0.02)


def test_each_thread_has_its_cpi(sim, program):
    result = sim("zen4").json("stat", "--per-thread", "-e", "cycles,instructions",
                              program("fault_threads.c", "-pthread"), 2, 500)
    for name in ("worker-1", "worker-2"):
        assert metric(result, "cpi", comm=name) == pytest.approx(1.25, rel=0.05)


def test_a_group_that_does_not_fit_says_so_unless_it_is_weak(sim, burn):
    group = "{r81d0,r82d0,r151,r283,re08}"
    strong = sim("skylake-sp").json("stat", "-e", group, *burn)
    assert value(strong, "re08") is None and "split the group" in notes(strong)
    weak = sim("skylake-sp").json("stat", "-e", group + ":W", *burn)
    assert all(row["value"] for row in weak["counters"])


def test_uncore_units_are_summed_and_scaled(sim, whole_machine):
    event = "imc/cas_count_read/"
    result = sim("skylake-sp").json("stat", "-e", event, "sleep", "0.05")
    row = counter(result, event)
    assert row["unit"] == "MiB" and row["machine_wide"] and "whole machine" in notes(result)
    assert row["value"] == pytest.approx(0.02 * row["running_ns"] * 64 / 2**20, rel=0.02)
    apart = sim("skylake-sp").json("stat", "-a", "--no-merge", "-e", "cas_count_read", "true")
    assert [row["pmu"] for row in apart["counters"]] == [f"uncore_imc_{n}" for n in range(6)]


@pytest.mark.parametrize("words, expected", [
    (["-e", "cycles:u"], {"type": HARDWARE, "config": 0, "exclude_kernel": 1, "exclude_user": 0}),
    (["-e", "r1a8:k"], {"type": RAW, "config": 0x1a8, "exclude_user": 1}),
    (["-e", "LLC-store-misses"], {"type": CACHE, "config": 0x10102}),
    (["-e", "cpu/event=0xa3,umask=4,cmask=4,inv/u"], {"config": 0x48004a3, "exclude_kernel": 1}),
    (["-e", "cpu/event=0xb7,umask=1,offcore_rsp=0x10001/"], {"config1": 0x10001}),
    (["-e", "cycles", "--all-kernel"], {"exclude_user": 1, "exclude_kernel": 0}),
])
def test_the_kernel_is_asked_for_what_was_typed(sim, words, expected):
    tacho = sim("skylake-sp")
    tacho("stat", *words, "true")
    opened = tacho.opens()[-1]
    assert {key: opened[key] for key in expected} == expected


def test_a_denied_kernel_is_left_out_and_marked(sim, burn):
    result = sim("skylake-sp", "unprivileged").json("stat", *burn)
    assert counter(result, "cycles")["user_only"] and "perf_event_paranoid is 2" in notes(result)
    assert "frequency" not in [row["name"] for row in result["metrics"]]
    assert metric(result, "cpi", levels="u") == pytest.approx(0.5, rel=0.02)


def test_a_denied_machine_is_refused_with_the_remedy(sim):
    ran = sim("skylake-sp", "unprivileged")("stat", "-a", "true", status=125)
    assert "kernel.perf_event_paranoid=0" in ran.stderr


def test_linux_3_10_counts(sim, burn):
    result = sim("ivy-bridge", "linux-3.10").json("stat", *burn)
    assert metric(result, "cpi") == pytest.approx(0.5, rel=0.02)


def test_list_says_what_the_cpu_has(sim):
    listed = {row["event"]: row for row in sim("skylake-sp").json("list")["event_names"]}
    assert listed["cycles"]["supported"] and listed["l2-misses"]["supported"]
    assert listed["stalled-cycles-backend"]["supported"] is False
    assert listed["uncore_imc/cas_count_read/"]["unit"] == "MiB"


def test_list_searches_names_and_descriptions(sim):
    def found(*words):
        return {row["event"] for row in sim("skylake-sp").json("list", *words)["event_names"]}

    assert found("software", "waited") == {"major-faults"}
    assert found("itlb-load*") == {"iTLB-loads", "iTLB-load-misses"}
    assert "No event matches" in sim("skylake-sp")("list", "zzzz").stdout


def test_list_names_a_missing_pmu(sim):
    text = sim("vm-no-pmu")("list").stdout
    assert "Not supported here: cycles" in text and "exposes no PMU" in text
    assert max(map(len, text.splitlines())) <= 80


def test_a_term_fills_a_field_in_two_parts_and_refuses_more_bits(sim):
    tacho = sim("zen4")
    tacho("stat", "-e", "cpu/event=0x1a0,umask=0x1e/", "true")
    assert tacho.opens()[-1]["config"] == 0x100001ea0
    assert "at most 0xfff" in tacho("stat", "-e", "cpu/event=0x1000/", "true", status=2).stderr
