"""tacho serve on the simulated machines."""

import os
from statistics import median

import pytest

from support import host
from support.server import KNOWN_PANELS, serving

RATES = {"dram_bandwidth", "memory_bandwidth", "memory_read", "memory_write"}
PER_SOCKET = {"uncore_llc_mpi", "memory_bandwidth", "memory_read", "memory_write"}


@pytest.fixture
def whole(sim):
    """The simulated events are the host's clocks, on whole CPUs."""
    host.require_whole_machine()
    return sim


def typical(report, part, key):
    """A tick that was preempted between two reads is off, so this is the median."""
    values = [row[key] for row in report["history"] if row["part"] == part and key in row]
    return median(values) if values else None


@pytest.mark.parametrize("machine", KNOWN_PANELS)
def test_the_twelve_panels_by_machine_socket_and_core(whole, machine):
    with serving(whole(machine, "two-busy-sockets")) as server:
        server.wait(9)
        report = server.json("/history?by=core")
    levels = [part["level"] for part in report["parts"]]
    assert levels.count("socket") == 2
    assert levels.count("core") == (8 if machine == "kunpeng-920" else 4)
    assert len(KNOWN_PANELS[machine]) == 12
    for index, level in enumerate(levels):
        known = {key: None if level == "core" and key in PER_SOCKET
                 else value / (levels.count(level) if key in RATES else 1)
                 for key, value in KNOWN_PANELS[machine].items()}
        assert {key: typical(report, index, key) for key in known} == pytest.approx(known, rel=0.02)


def test_multiplexing_is_scaled_and_shown(whole):
    with serving(whole("skylake-sp", "two-busy-sockets")) as server:
        panels = server.wait(5)
        metrics = server.metrics()
    enabled, running = (metrics.sum(f"time_{time}_seconds_total", counter="l2_misses")
                        for time in ("enabled", "running"))
    assert enabled == pytest.approx(8 * metrics.sum("counted_seconds_total"), rel=0.2)
    assert running < 0.75 * enabled
    assert panels["l2_mpi"]["quality"] == "scaled"
    assert panels["l2_mpi"]["running_percent"] == pytest.approx(100 * running / enabled, rel=0.02)


def test_a_scrape_may_ask_for_fewer_series(whole):
    with serving(whole("sapphire-rapids", "two-busy-sockets"), interval=600000) as server:
        server.wait(1)
        cores, sockets, machine = (server.metrics(f"?by={by}")
                                   for by in ("core", "socket", "machine"))
    assert len(cores.labels("cycles_total")) == 4
    assert sockets.labels("cycles_total") == [{"socket": "0"}, {"socket": "1"}]
    assert machine.labels("cycles_total") == [{}]
    assert {name for name, *_ in cores.samples} == {name for name, *_ in machine.samples}
    for name in ("cycles_total", "memory_read_bytes_total", "cpu_pressure_seconds_total"):
        for page in (sockets, machine):
            assert page.sum(name) == pytest.approx(cores.sum(name))
    assert cores.labels("estimated") == []


def test_a_hybrid_cpu_has_l1_bound_for_its_big_cores_alone(whole):
    with serving(whole("alder-lake", "two-busy-sockets")) as server:
        server.wait(5)
        report, cores = server.json("/history"), server.metrics()
        assert server.metrics("?by=machine").sum("l1_bound_cycles_total") is None
    assert typical(report, 0, "l1_bound") == pytest.approx(100 * (1 - 0.4) / 4, rel=0.02)
    assert typical(report, 0, "cpi") == pytest.approx((4 + 3) / (8 + 3), rel=0.02)
    assert (len(cores.labels("cycles_total")), len(cores.labels("l1_bound_cycles_total"))) == (8, 4)


def test_zen_has_what_amd_defines(whole):
    with serving(whole("zen4", "two-busy-sockets")) as server:
        panels = server.wait(5)
        report, metrics = server.json("/history"), server.metrics()
    assert metrics.labels("estimated") == [{"counter": "unhalted_seconds"}]
    assert typical(report, 0, "uncore_llc_mpi") == pytest.approx(0.025 / (4 * 2.8), rel=0.02)
    assert [key for key, panel in panels.items() if panel["value"] is None] == ["l1_bound"]
    assert "no event" in panels["l1_bound"]["cause"]


@pytest.mark.parametrize("machine, cause", [
    (["vm-no-pmu"], "PMU"), (["skylake-sp", "debian"], "perf_event_paranoid"),
    (["skylake-sp", "docker"], "seccomp"),
])
def test_what_cannot_be_measured_is_absent_and_says_why(whole, machine, cause):
    with serving(whole(*machine)) as server:
        panels = server.wait(2)
        metrics, report = server.metrics(), server.json("/history?by=core")
    for key in KNOWN_PANELS["skylake-sp"].keys() - {"utilisation"}:
        assert panels[key]["value"] is None and cause in panels[key]["cause"], key
        assert not any(key in row for row in report["history"])
    assert metrics.sum("cycles_total") is None and metrics.sum("memory_read_bytes_total") is None
    assert metrics.sum("available", counter="cycles") == 0
    assert metrics.sum("available", counter="context_switches") == 1


def test_cap_perfmon_is_told_the_highest_setting_that_serves(whole):
    with serving(whole("skylake-sp", "debian", capabilities="38")) as server:
        assert server.wait(1)["cpi"]["remedy"].endswith("perf_event_paranoid=2")


def test_a_process_has_the_cores_panels_without_privileges(sim):
    with serving(sim("skylake-sp", "unprivileged"), "-p", os.getpid()) as server:
        server.wait(9)
        report, metrics = server.json("/history"), server.metrics()
    for key in ("cpi", "frequency", "l2_mpi", "l1_bound"):
        assert typical(report, 0, key) == pytest.approx(KNOWN_PANELS["skylake-sp"][key], rel=0.05)
    assert metrics.labels("info")[0]["mode"] == "user"
    assert "leave the kernel out" in report["notes"][0]["summary"]


def test_run_queue_wait_and_utilisation_follow_procfs(whole, tmp_path):
    with serving(whole("vm-no-pmu", "two-busy-sockets")) as server:
        server.wait(1)
        proc, = tmp_path.glob("tacho-sim-*/proc")
        for name, text in (("schedstat", "cpu5 1 2 3 4 5 6 7000000000 2500000000 9\n"),
                           ("pressure/cpu", "some avg10=1 total=750000\nfull total=1\n"),
                           ("stat", "cpu 9 9 9 9\ncpu5 9 9 9 1 1 9 9 1 9 9\n")):
            (proc / "next").write_text(text)
            (proc / "next").rename(proc / name)
        server.wait(3)
        metrics = server.metrics()
    core = {"socket": "1", "core": "1"}
    assert metrics.labels("cpu_busy_seconds_total") == [core]
    assert metrics.sum("run_queue_seconds_total", **core) == 2.5
    assert metrics.sum("cpu_pressure_seconds_total") == 0.75
    assert metrics.sum("cpu_capacity_seconds_total") - metrics.sum("cpu_busy_seconds_total") == (
        pytest.approx(0.03, abs=1e-4))
