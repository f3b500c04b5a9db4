"""`tacho mem stat`, on simulated machines whose rates are given here, in events a nanosecond."""

import os
import re

import pytest

from support.results import notes
from support.tables import write_files

BUSY = ("sh", "-c", "i=0; while [ $i -lt 20000 ]; do i=$((i + 1)); done")
WATCH = ("-a", "--duration", "0.2")
HEALTHY = {"0xc0": 4, "0x3c": 4, "0x81d0": 2, "0x41d0": 0, "0x8d1": 0.1, "0x2d1": 0.08,
           "0x10d1": 0.02, "0x4f2e": 0.004, "0x412e": 0.001, "0xe12": 0.002, "0xe11": 0.0004,
           "0xe424": 0.04}


def values(result):
    return {row["name"]: row["value"] for row in result["metrics"]}


def sapphire_rapids(sim, *parts, **rates):
    return sim("sapphire-rapids", *parts, pmus={"cpu": {"rates": HEALTHY | rates}})


def test_intels_hit_rates(sim, whole_machine):
    result = sapphire_rapids(sim).json("mem stat", *WATCH)
    expected = {"l1d_hit_rate": 95, "l2_hit_rate": 80, "l3_hit_rate": 75, "dtlb_hit_rate": 99.9,
                "l1i_mpki": 10, "l1d_mpki": 25, "l2_mpki": 5, "l3_mpki": 0.25, "itlb_mpki": 0.1}
    assert {name: values(result)[name] for name in expected} == pytest.approx(expected, rel=0.03)
    assert "l1i_hit_rate" not in values(result)
    assert not result["findings"]


@pytest.mark.parametrize("machine, channels", [("sapphire-rapids", 8), ("zen4", 4),
                                               ("kunpeng-920", 4)])
def test_bandwidth_by_channel_node_and_socket(sim, machine, channels, whole_machine):
    result = sim(machine).json("mem stat", *WATCH)
    assert len({row["channel"] for row in result["memory_channels"]}) == channels
    for table, share in (("memory_channels", 1), ("memory_sockets", channels),
                         ("memory_nodes", channels)):
        row = result[table][0]
        assert row["read_bytes_per_second"] == pytest.approx(1.28e9 * share, rel=0.3)
        assert row["bytes_per_second"] == pytest.approx(1.5 * row["read_bytes_per_second"], rel=0.1)
    assert values(result)["dram_bandwidth"] * 1e6 == pytest.approx(
        sum(row["bytes_per_second"] for row in result["memory_channels"]))


def test_two_sockets_are_counted_apart(sim, whole_machine):
    if os.cpu_count() < 2:
        pytest.skip("each socket needs a CPU")
    tacho = sim("sapphire-rapids", "no-smt", files={
        "sys/devices/system/cpu/cpu1/topology/physical_package_id": 1,
        **{f"sys/bus/event_source/devices/uncore_imc_{n}/cpumask": "0-1" for n in range(8)}},
        pmus={"cpu": {"rates": HEALTHY | {"0xed3": 0.001, "0xfd3": 0.004}}})
    result = tacho.json("mem stat", *WATCH)
    assert {row["socket"]: row["read_bytes_per_second"] for row in result["memory_sockets"]
            } == pytest.approx({0: 8 * 1.28e9, 1: 8 * 1.28e9}, rel=0.3)
    assert len(result["memory_channels"]) == 16
    assert values(result)["cross_socket_share"] == pytest.approx(25, abs=1)


@pytest.mark.parametrize("signature", ["0x830f10", "0xa00f11"], ids=["rome", "milan"])
def test_older_epycs_have_only_an_estimated_total(sim, signature, whole_machine):
    codes = ["0x3807", "0x3847", "0x3887", "0x38c7"]
    fabric = {"type": 14, "driver": "uncore", "cpus_file": "cpumask", "counters": "0-3",
              "sysfs": {"format": {"event": "config:0-7,32-35,59-60", "umask": "config:8-15"}},
              "rates": {hex(int(code, 0) | high << 32): 0.01 for code in codes for high in (0, 1)}}
    tacho = sim("zen4", cpuid={"leaves": {"0x1": [signature]}},
                pmus={"amd_umc_": None, "amd_df": fabric})
    result = tacho.json("mem stat", *WATCH)
    assert values(result)["dram_bandwidth"] == pytest.approx(8 * 640, rel=0.3)
    [socket] = result["memory_sockets"]
    assert (socket["read_bytes_per_second"], socket["quality"]) == (None, "estimated")
    assert "Estimated" in tacho("mem", "stat", *WATCH).stdout
    assert "total" in tacho("mem", "stat", "-I", "100", *WATCH).stdout


def test_kunpengs_uncore_gives_l3_and_the_crossings(sim, whole_machine):
    whole, task = (sim("kunpeng-920").json("mem stat", *target) for target in (WATCH, BUSY))
    expected = {"l3_hit_rate": 75, "cross_socket_share": 10, "cross_die_share": 20}
    assert {name: values(whole)[name] for name in expected} == pytest.approx(expected, rel=0.03)
    assert values(whole)["l3_mpki"] > 0 and values(task)["l3_mpki"] is None


def test_advice_follows_the_figures(sim, whole_machine):
    tacho = sapphire_rapids(sim, **{"0x4f2e": 0.05, "0x412e": 0.04, "0xe12": 0.04, "0x41d0": 0.2})
    findings = tacho.json("mem stat", *WATCH)["findings"]
    assert [(row["kind"], round(row["percent"], -1)) for row in findings] == [
        ("cache-misses", 60), ("tlb-misses", 30), ("cache-misses", 10)]
    for word, finding in zip(("locality", "huge pages", "Align"), findings):
        assert word in finding["advice"]


def test_intervals_come_without_totals(sim, whole_machine):
    tacho = sapphire_rapids(sim)
    result = tacho.json("mem stat", "-I", "50", *WATCH)
    times = {row["time"] for row in result["metrics"]}
    assert len(times) >= 2 and times == {row["time"] for row in result["memory_channels"]}
    lines = tacho("mem", "stat", "-I", "50", *WATCH).stdout.splitlines()
    assert sum("LLC" in line for line in lines) == 1
    assert max(map(len, lines)) <= 80


def test_without_privilege_the_caches_are_still_counted(sim):
    result = sapphire_rapids(sim, "unprivileged").json("mem stat", *BUSY)
    assert values(result)["l1d_hit_rate"] == pytest.approx(95, abs=1)
    assert values(result)["dram_bandwidth"] is None
    assert any("perf_event_paranoid" in note["cause"] + note["remedy"] for note in result["notes"])


def test_a_stored_result_looks_the_same(sim, tacho):
    sim("alder-lake")("mem", "stat", "--format", "json", "-o", "kept.json", *BUSY)
    text = tacho("mem", "stat", "-i", "kept.json").stdout
    assert "Caches of cpu_core" in text and "Caches of cpu_atom" in text
    assert "Memory bandwidth was not measured" in text
    assert max(map(len, text.splitlines())) <= 80


def test_perfs_counts_of_two_sockets(tacho, workdir):
    counts = {"instructions": 10**9, "cpu/event=0x44,umask=0xdc/": 4 * 10**6,
              "ls_any_fills_from_sys.all:u0x50": 2 * 10**6}
    write_files(workdir, {"counts.csv": "".join(f"{count},,{name},1000,100.00,,\n"
                                                for name, count in counts.items())})
    result = tacho.json("mem stat", "-i", "counts.csv", "--cpu-id", "AuthenticAMD-25-11",
                        "--const", "num_packages=2")
    assert values(result) == {"l3_misses": 4e6, "l3_mpki": 4, "cross_socket_share": 50}
    assert [row["kind"] for row in result["findings"]] == ["numa-remote"]


def test_perfs_counts_of_two_cgroups_stay_apart(tacho, workdir):
    (workdir / "counts.csv").write_text("".join(
        f"{count},,{event},{cgroup},1000,100.00,,\n" for cgroup, misses in (("web", 4), ("db", 9))
        for event, count in (("instructions", 1000), ("cpu/event=0x44,umask=0xdc/", misses))))
    text = tacho("mem", "stat", "-i", "counts.csv", "--cpu-id", "AuthenticAMD-25-11").stdout
    assert re.findall(r"cgroup (\w+)\n[ -]*([\d.]+)", text) == [("web", "4.00"), ("db", "9.00")]


def test_with_no_pmu_it_names_what_works(sim):
    assert "tacho mem misses" in sim("vm-no-pmu")("mem", "stat", "true", status=125).stderr


@pytest.mark.parametrize("command", ["mem stat", "stat", "topdown"])
def test_a_damaged_line_of_perfs_file_is_noted(tacho, workdir, command):
    counts = {"cycles": 1000, "instructions": 2000, "l1d_cache": 500, "l1d_cache_refill": 5,
              "stall_frontend": 100, "stall_backend": 500}
    (workdir / "counts.csv").write_text("".join(
        f"{count},,{event},1000,100.00,,\n" for event, count in counts.items()) + "12,,l2d_ca")
    result = tacho.json(command, "-i", "counts.csv", "--cpu-id", "0x00000000410fd0c0")
    assert "skipped: 1, from line 7 on" in notes(result)
