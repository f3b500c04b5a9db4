"""tacho doctor."""

import os
import re
from pathlib import Path

import pytest


def rows(result, table="checks"):
    return {row["name"]: row for row in result[table]}


def test_it_describes_this_machine(tacho):
    result = tacho.json("doctor")
    assert result["machine"]["kernel"] == os.uname().release
    assert set(rows(result, "pmus")) == set(os.listdir("/sys/bus/event_source/devices"))
    info = dict(re.findall(r"^(.+?)\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.M))
    if "vendor_id" in info:
        assert result["machine"]["cpu_id"] == "{}-{}-{:X}-{:X}".format(
            info["vendor_id"], info["cpu family"], int(info["model"]), int(info["stepping"]))


def test_an_ordinary_user_is_told_the_level_to_set(nobody):
    paranoid = int(Path("/proc/sys/kernel/perf_event_paranoid").read_text())
    checks = rows(nobody.json("doctor"))
    for name, level in ("perf_events", 2), ("kernel", 1), ("system_wide", 0):
        if paranoid > level and "seccomp" not in str(checks):
            assert checks[name]["status"] == "missing"
            assert f"sudo sysctl kernel.perf_event_paranoid={level}" in checks[name]["remedy"]


def test_the_self_test_passes_here(tacho, perf_events):
    tests = rows(tacho.json("doctor", "--self-test", status=None), "self_tests")
    for name in "page_faults", "timer_samples":
        assert tests[name]["status"] == "passed"
    for test in tests.values():
        assert (test["status"] == "skipped") == (test["measured"] is None) == bool(test["cause"])


def test_the_self_test_catches_a_counter_that_lies(sim):
    lying = sim("zen4", pmus={"cpu": {"rates": {"0xc0": 100}}})
    tests = rows(lying.json("doctor", "--self-test", status=1), "self_tests")
    assert tests["instructions"]["status"] == tests["user_reads"]["status"] == "failed"
    assert tests["topdown"]["status"] == "passed"
    assert tests["cycle_samples"]["status"] == tests["precise_samples"]["status"] == "passed"


@pytest.mark.parametrize("machine, parts, cpu_id, counters, precise", [
    ("ivy-bridge", [], "GenuineIntel-6-3A-9", [4], "PEBS"),
    ("skylake-sp", [], "GenuineIntel-6-55-4", [4], "PEBS"),
    ("skylake-sp", ["no-smt"], "GenuineIntel-6-55-4", [8], "PEBS"),
    ("sapphire-rapids", [], "GenuineIntel-6-8F-8", [8], "PEBS"),
    ("alder-lake", [], "GenuineIntel-6-97-2", [6, 8], "PEBS"),
    ("zen4", [], "AuthenticAMD-25-11-1", [6], "IBS"),
    ("neoverse-v2", [], "0x00000000410fd4f0", [6], "SPE"),
    ("kunpeng-920", [], "0x00000000481fd010", [12], "SPE"),
])
def test_each_cpu_is_recognised(sim, machine, parts, cpu_id, counters, precise):
    result = sim(machine, *parts).json("doctor")
    assert (result["machine"]["cpu_id"], result["machine"]["hypervisor"]) == (cpu_id, None)
    assert [pmu["counters"] for pmu in result["pmus"] if pmu["core"]] == counters
    assert rows(result)["counters"]["status"] == "ok"
    assert rows(result)["precise_sampling"]["found"] == precise


def test_counters_that_cannot_be_counted_have_no_number(sim):
    refusing = {"constraints": [{"code": "0xc5", "counters": ""}]}
    result = sim("skylake-sp", pmus={"cpu": refusing}).json("doctor")
    assert rows(result, "pmus")["cpu"]["counters"] is None
    assert rows(result)["counters"]["found"] == "some on cpu"


@pytest.mark.parametrize("machine, parts, patch, check, remedy", [
    ("vm-no-pmu", [], {}, "counters", "-cpu host,pmu=on"),
    ("skylake-sp", ["debian"], {}, "perf_events", "sudo sysctl kernel.perf_event_paranoid=2"),
    ("skylake-sp", ["ubuntu"], {}, "attach", "sudo sysctl kernel.yama.ptrace_scope=0"),
    ("skylake-sp", ["docker"], {}, "perf_events", "docker run --cap-add PERFMON"),
    ("skylake-sp", [], {}, "nmi_watchdog", "sudo sysctl kernel.nmi_watchdog=0"),
    ("skylake-sp", [], {"pmus": {"cpu": {"sysfs": {"rdpmc": 0}}}}, "user_reads",
     "echo 1 | sudo tee /sys/bus/event_source/devices/cpu/rdpmc"),
    ("skylake-sp", [], {"pmus": {"cpu": {"rates": {"0x3c": 0}}}}, "counters", "other profilers"),
    ("skylake-sp", [], {"cpuid": {"hypervisor": "KVMKVMKVM"},
                        "pmus": {"cpu": {"sysfs": {"caps": {"max_precise": 0}}}}},
     "precise_sampling", "bare metal"),
    ("zen4", ["unprivileged"], {}, "precise_sampling", "kernel.perf_event_paranoid=1"),
    ("zen4", [], {"sysctl": {"kptr_restrict": 2}}, "kernel_symbols", "kernel.kptr_restrict=0"),
    ("zen4", [], {"sysctl": {"perf_event_max_sample_rate": 250}}, "sample_rate",
     "sudo sysctl kernel.perf_event_max_sample_rate=100000"),
    ("zen4", ["unprivileged"], {"sysctl": {"perf_event_mlock_kb": 64}}, "ring_memory",
     "sudo sysctl kernel.perf_event_mlock_kb="),
    ("neoverse-v2", [], {}, "user_reads", "sudo sysctl kernel.perf_user_access=1"),
    ("neoverse-v2", [], {"pmus": {"arm_spe_0": None}}, "precise_sampling", "modprobe arm_spe_pmu"),
])
def test_each_obstacle_has_its_remedy(sim, machine, parts, patch, check, remedy):
    row = rows(sim(machine, *parts, **patch).json("doctor"))[check]
    assert row["status"] != "ok" and row["cause"] and row["enables"]
    assert remedy in row["remedy"]


def test_a_well_set_machine_has_nothing_to_fix(sim):
    checks = rows(sim("neoverse-v2", sysctl={"perf_user_access": 1}).json("doctor"))
    for name in "counters", "precise_sampling", "user_reads", "nmi_watchdog":
        assert (checks[name]["status"], checks[name]["remedy"]) == ("ok", None)


def test_the_text_fits_and_folds_numbered_pmus(sim):
    text = sim("sapphire-rapids", "unprivileged")("doctor").stdout
    assert "uncore_imc (8)" in text and "Fix: sudo sysctl kernel.nmi_watchdog=0" in text
    assert max(map(len, text.splitlines())) <= 80


def test_a_stray_argument_is_a_usage_error(tacho):
    assert "tacho diagnose" in tacho("doctor", "./program", status=2).stderr
