"""tacho mem on recordings of SPE, PEBS and IBS: synthetic ones that perf also reads, and real."""

import json
import re
from collections import Counter

import pytest

from support.access_data import (BLOCK, CODE, FALSE_LINE, HEAP, KUNPENG_920, KUNPENG_HIP12, PID,
                                 TRUE_LINE, Access, SampledRecording, SpeRecording, data_source,
                                 server, spe_packets)
from support.perf_data import Recording
from support.results import notes

ACCESSES = server(3000)
SERVED = Counter(access.served for access in ACCESSES)
MAKERS = {
    "spe": lambda: SpeRecording().accesses(ACCESSES, 700),
    "pebs": lambda: SampledRecording("pebs").accesses(ACCESSES),
    "ibs": lambda: SampledRecording("ibs").accesses(ACCESSES),
}


@pytest.fixture
def ask(tacho, workdir):
    def run(question, recording, *args):
        return tacho.json(f"mem {question}", "-i", recording.save(workdir / "perf.data"), *args)
    return run


def totals(result):
    return {row["kind"]: row["samples"] for row in result["miss_totals"]}


def lines(result):
    return [(int(line["address"], 16), line["kind"]) for line in result["sharing"]]


def misses_by_perf(perf, hardware):
    if hardware == "spe":
        events = Counter(perf("script", "--itrace=fmta", "-F", "event").stdout.split())
        return {"l1": events["l1d-miss:"], "llc": events["llc-miss:"], "tlb": events["tlb-miss:"],
                "remote": events["remote-access:"]}
    rows = perf("script", "-F", "data_src").stdout.splitlines()
    return {kind: sum(1 for row in rows if re.search(pattern, row)) for kind, pattern in {
        "l1": r"LVL (?!L1)", "llc": r"RAM", "tlb": r"TLB[^|]*miss", "remote": r"Remote"}.items()}


@pytest.mark.parametrize("hardware", MAKERS)
def test_misses_are_perfs(ask, perf, hardware):
    result = ask("misses", MAKERS[hardware]())
    slow = SERVED["dram"] + SERVED["remote"]
    assert result["memory"]["source"] == hardware
    assert totals(result) == {**misses_by_perf(perf, hardware), "long-latency": slow}
    assert {int(row["ip"], 16): row["samples"] for row in result["misses"]
            if row["kind"] == "remote"} == Counter(a.ip for a in ACCESSES if a.served == "remote")
    assert sum(row["samples"] for row in result["latencies"] if row["from_cycles"] >= 256) == slow
    assert [finding["kind"] for finding in result["findings"]] == ["cache-misses", "tlb-misses"]


@pytest.mark.parametrize("hardware", MAKERS)
def test_contended_lines_are_perfs(ask, perf, hardware):
    result = ask("sharing", MAKERS[hardware]())
    report = perf("c2c", "report", "--stdio", "--no-source", "-d",
                  "peer" if hardware == "spe" else "tot").stdout
    theirs = re.findall(r"(?m)^ +\d+ +(0x\w+) +\S+ +\d+ +([\d.]+)% +(\d+)", report)
    assert [(line["address"], f"{line['percent']:.2f}", str(line["samples"]))
            for line in result["sharing"]] == theirs
    assert lines(result) == [(FALSE_LINE, "false"), (TRUE_LINE, "true")]
    assert {(each["offset"], each["tid"], each["node"]) for each in
            result["sharing"][0]["accesses"]} == {(8 * n, PID + n, n // 2) for n in range(4)}


@pytest.mark.parametrize("hardware", MAKERS)
def test_physical_addresses_give_the_matrix(ask, hardware):
    result = ask("numa", MAKERS[hardware]())
    assert {(cell["cpu_node"], cell["memory_node"]): cell["samples"]
            for cell in result["numa_matrix"]} == Counter(
        (access.cpu // 2, access.physical // BLOCK % 2) for access in ACCESSES)
    assert result["findings"] == []


@pytest.mark.parametrize("options", [{"owners": "switches"}, {"timed": False},
                                     {"cpu_id": KUNPENG_HIP12}])
def test_other_spe_traces_give_the_same(ask, options):
    expected = ask("sharing", MAKERS["spe"]())["sharing"]
    result = ask("sharing", SpeRecording(**options).accesses(ACCESSES, 700))["sharing"]
    assert [sorted(map(str, line.pop("accesses"))) for line in result] == [
        sorted(map(str, line.pop("accesses"))) for line in expected]
    assert result == expected


def test_a_switch_changes_the_owner_of_later_operations(ask):
    made = SpeRecording(owners="switches")
    first = made.packets(Access(0, CODE, HEAP, "store"))
    made.add_about(14, b"", 0, PID + 3)
    made.trace(0, first + made.packets(Access(0, CODE, HEAP + 8, "peer")))
    assert [(each["offset"], each["tid"]) for each in
            ask("sharing", made)["sharing"][0]["accesses"]] == [(0, PID), (8, PID + 3)]


def test_without_data_sources_overlap_finds_the_line(ask):
    accesses = [Access(cpu, CODE, HEAP + 8 * cpu, served)
                for _ in range(50) for cpu, served in ((0, "store"), (1, "l3"))]
    result = ask("sharing", SpeRecording(KUNPENG_920).accesses(accesses))
    assert (result["memory"]["evidence"], lines(result)) == ("overlap", [(HEAP, "false")])


@pytest.mark.parametrize("waits, patterns", [(False, {"scattered"}), (True, set())])
def test_wandering_threads_contend_unless_they_wait_in_between(ask, waits, patterns):
    """Neither is ever sampled on one line twice running."""
    accesses = []
    for step in range(320):
        for cpu, served in (0, "store"), (1, "l3"):
            accesses += [Access(cpu, CODE + 4, HEAP + 4096 * (1 + cpu))] * waits
            accesses.append(Access(cpu, CODE, HEAP + 64 * (step % 16) + 8 * cpu, served))
    result = ask("sharing", SpeRecording(KUNPENG_920).accesses(accesses))
    assert {line["pattern"] for line in result["sharing"]} == patterns


def test_a_truncated_trace_keeps_its_whole_operations(ask):
    made = SpeRecording()
    made.trace(0, b"".join(made.packets(access) for access in ACCESSES[:10])[:-20], flags=1)
    result = ask("misses", made)
    assert result["memory"]["samples"] == 9
    assert "gaps" in notes(result) and "cut short" in notes(result)


def test_lines_that_are_only_read_are_not_contended(ask):
    accesses = [Access(cpu, CODE, HEAP + 8 * cpu, "peer") for cpu in (0, 1)] * 50
    assert ask("sharing", SpeRecording().accesses(accesses))["sharing"] == []


def test_a_rare_reader_leaves_false_sharing_false(ask):
    accesses = [Access(cpu, CODE, HEAP + 8 * cpu, served)
                for cpu in (0, 1) for served in ("store", "peer")] * 50
    accesses += [Access(2, CODE, HEAP + offset, "peer") for offset in (0, 8)]
    assert lines(ask("sharing", SpeRecording().accesses(accesses))) == [(HEAP, "false")]


def test_the_ends_of_a_queue_get_their_own_advice(ask):
    accesses = [Access(cpu, CODE, HEAP + 8 * end, "store" if cpu == end else "peer")
                for cpu in (0, 1) for end in (0, 1)] * 50
    line, = ask("sharing", SpeRecording().accesses(accesses))["sharing"]
    assert (line["kind"], line["pattern"]) == ("true", "exchange")


def test_one_address_in_two_processes_is_one_line_only_if_it_is_shared(ask):
    for shared, expected in ((True, ["false"]), (False, [None, None])):
        made = SampledRecording("pebs")
        for pid in (200, 300):
            made.map_memory(pid, "/dev/shm/queue", HEAP, 4096, inode=7, shared=shared)
            for served in ("store", "peer") * 20:
                made.access(Access(0, CODE, HEAP + pid // 10, served), pid)
        assert [kind for _, kind in lines(ask("sharing", made))] == expected


def test_the_size_of_a_line_is_the_recorded_machines(ask):
    accesses = [Access(cpu, CODE, HEAP + 64 * cpu, served)
                for cpu in (0, 1) for served in ("store", "peer")] * 20
    result = ask("sharing", SampledRecording("pebs", line_size=128).accesses(accesses))
    assert lines(result) == [(HEAP, "false")] and "alignas(128)" in result["findings"][0]["advice"]


def test_levels_that_have_only_a_number_are_known(ask):
    made = SampledRecording("ibs")
    for access in ACCESSES:
        made.access(access, source=data_source(access, with_bits=False))
    assert totals(ask("misses", made)) == totals(ask("misses", MAKERS["ibs"]()))


def test_one_busy_node_is_an_imbalance(ask):
    result = ask("numa", SampledRecording("pebs").accesses(
        [access._replace(physical=2 * BLOCK) for access in ACCESSES]))
    assert {finding["kind"] for finding in result["findings"]} == {"numa-remote", "numa-imbalance"}
    assert all("numactl --interleave=all" in finding["advice"] for finding in result["findings"])


def test_the_worst_processes_come_first_with_their_commands(ask):
    made = SampledRecording("pebs")
    for pid in range(200, 212):
        for _ in range(pid - 170):
            made.access(Access(0, CODE, HEAP, "remote", physical=BLOCK), pid)
    assert len(ask("numa", made)["numa_processes"]) == 10
    result = ask("numa", made, "--top", 2)
    assert [process["pid"] for process in result["numa_processes"]] == [211, 210]
    assert "taskset -a -cp 2-3 211" in result["findings"][0]["advice"]


def test_the_threshold_of_long_loads_can_be_set(ask):
    result = ask("misses", MAKERS["pebs"](), "--latency", 500)
    assert totals(result)["long-latency"] == SERVED["remote"]


@pytest.mark.parametrize("question", ["sharing", "misses", "numa"])
def test_a_stored_result_looks_like_a_fresh_one(tacho, workdir, question):
    MAKERS["spe"]().save(workdir / "perf.data")
    tacho("mem", question, "--format", "json", "-o", "result.json")
    text = tacho("mem", question).stdout
    assert text == tacho("mem", question, "-i", "result.json").stdout
    assert max(map(len, text.splitlines())) <= 80


def test_a_recording_without_addresses_is_refused(tacho, workdir):
    made = Recording()
    made.event("cycles")
    made.sample(PID, CODE)
    (workdir / "perf.data").write_bytes(made.file())
    assert "tacho mem record" in tacho("mem", "sharing", status=125).stderr


@pytest.mark.parametrize("name", ["mem-loads-stores-coffeelake-5.4.data",
                                  "mem-weight-struct-skylake-2node-4.15.data",
                                  "c2c-stores-only-cometlake-5.4.data"])
def test_real_recordings_give_perfs_answers(tacho, shared, workdir, name):
    folder = shared / "data/recordings"
    expected = json.loads((folder / "expected.json").read_text())["recordings"][name]
    args = "-i", folder / name, "--symfs", workdir
    levels = {"L1": "l1", "LFB/MAB": "fill-buffer", "L2": "l2", "L3": "l3", "Local": "dram"}
    rows = tacho.json("mem misses", *args)["levels"]
    assert {(row["op"], row["level"]): row["samples"] for row in rows} == {
        ("store" if "stores" in event["event"] else "load",
         None if "miss" in level else levels[level.split()[0]]): count
        for event in expected["mem"] for level, count in event["levels"].items()}
    assert round(sum(row["samples"] * (row["mean_latency"] or 0) for row in rows)) == pytest.approx(
        sum(event["weight_sum"] for event in expected["mem"]), abs=1)
    assert len(tacho.json("mem sharing", *args)["sharing"]) == expected["c2c"]["shared_lines"]


def source(bits, number, remote=0, hops=0):
    """A load that hit, with the fields of union perf_mem_data_src."""
    return 2 | (bits | 2) << 5 | number << 33 | remote << 37 | hops << 43


# From the tables of the kernel's IBS and PEBS drivers: level, missed the last cache, remote.
SOURCES = {
    "zen 3, its own L3": (source(0x40 | 0x400, 11, hops=1), "l3", 0, 0),
    "zen 3, its own L3, Linux 6.1": (source(0x40 | 0x400, 0), "l3", 0, 0),
    "zen 3, another node's cache": (source(0x800, 11, 1, 2), "other-cache", 1, 1),
    "zen 4, its own L3": (source(0x40, 3), "l3", 0, 0),
    "zen 4, a near complex": (source(0x400, 11, 1, 1), "other-cache", 1, 0),
    "zen 4, remote memory": (source(0x100, 13, 1, 2), "dram", 1, 1),
    "haswell, remote cache": (source(0x400, 3, 1), "other-cache", 1, 1),
    "haswell, remote memory, shared": (source(0x100, 3, 1), "dram", 1, 1),
    "skylake, remote cache": (source(0, 11, 1), "other-cache", 1, 1),
    "skylake, remote memory": (source(0, 13, 1), "dram", 1, 1),
}


@pytest.mark.parametrize("case", SOURCES)
def test_the_drivers_data_sources_mean_what_they_mean_there(ask, case):
    code, level, llc, remote = SOURCES[case]
    recording = SampledRecording("ibs" if "zen" in case else "pebs")
    recording.access(Access(0, CODE, HEAP), source=code)
    result = ask("misses", recording)
    assert [row["level"] for row in result["levels"]] == [level]
    assert [totals(result)[kind] for kind in ("l1", "llc", "remote")] == [1, llc, remote]


@pytest.mark.parametrize("midr, code", [(0x410fd0c0, 14), (0x410fd850, 14), (0xc00fac40, 7)])
def test_a_load_from_memory_missed_the_last_cache_without_spes_event_for_it(ask, midr, code):
    recording = SpeRecording(f"{midr:#018x}")
    packets = spe_packets(Access(0, CODE, HEAP, "l2"), 1000, context=PID)
    recording.trace(0, packets.replace(b"\x43\x08", bytes([0x43, code])))
    result = ask("misses", recording)
    assert ([row["level"] for row in result["levels"]], totals(result)["llc"]) == (["dram"], 1)
