"""tacho topdown -i: the counts of other machines."""

import json
import re

import pytest

from support.tables import CASES, INTEL, LINUX

ZEN = ["--cpu-id", "AuthenticAMD-25-11-1"]
# Of 6,000 slots: 20% front end, 10% bad speculation, 45% back end and 25% retiring.
ZEN_COUNTS = {"ls_not_halted_cyc": 1000, "de_no_dispatch_per_slot.no_ops_from_frontend": 1200,
              "de_src_op_disp.all": 2100, "ex_ret_ops": 1500,
              "de_no_dispatch_per_slot.backend_stalls": 2700,
              "de_no_dispatch_per_slot.smt_contention": 0}
ZEN_SHARES = {"frontend_bound": 20, "bad_speculation": 10, "backend_bound": 45, "retiring": 25,
              "smt_contention": 0}


def lines(counts, before="", ns=1000, percent=100):
    return "".join(f"{before}{count},,{name},{ns},{percent:.2f},,\n"
                   for name, count in counts.items())


@pytest.fixture
def analyse(tacho, workdir):
    def run(text, *args):
        (workdir / "counts.csv").write_text(text)
        return tacho.json("topdown", "-i", "counts.csv", *ZEN, *args)
    return run


def percents(result):
    return {row["key"]: row["percent"] for row in result["topdown"]}


def faults_of(tacho, case, counts, tables):
    expected = json.loads((case / "expected.json").read_text())
    args = ["-i", counts, "-l6", "--cpu-id", expected["cpu_id"],
            "--smt", "on" if expected["smt"] else "off", *(["--tables", tables] if tables else [])]
    for name in {"core_wide", "slots", "has_pmem"} & set(expected["constants"]):
        args += ["--const", f"{name}={expected['constants'][name]}"]
    rows = {row["key"]: row for row in tacho.json("topdown", *args)["topdown"]}
    renamed = expected.get("name_in_intel_table", {}) if tables == INTEL else {}
    skipped = expected.get("differs_with_linux_6_12_table", {}) if tables == LINUX else {}
    assert len(rows) >= 4
    for name, percent in expected["nodes"].items():
        place = expected.get("tree", {}).get(name, {})
        row = rows.get(renamed.get(name, name).lower())
        if name in skipped or not (tables or row or place.get("level", 3) <= 2):
            continue
        if not row or row["percent"] != pytest.approx(percent, abs=expected["tolerance_points"]):
            yield f"{counts}: {name} is {row and row['percent']}, not {percent}"
        elif row["over_threshold"] != place.get("over_threshold", row["over_threshold"]):
            yield f"{counts}: {name} has over_threshold {row['over_threshold']}"


@pytest.mark.parametrize("tables", [LINUX, INTEL, None], ids=["linux", "intel", "built-in"])
def test_every_case_meets_its_values_in_both_spellings(tacho, shared, tables):
    cases = sorted(path.parent for path in CASES.glob("*/expected.json"))
    assert len(cases) == 37
    assert not [fault for case in cases for counts in case.glob("counts*.csv")
                if tables != INTEL or case.name.startswith(("sk", "icx", "spr"))
                for fault in faults_of(tacho, case, counts, tables)]


def test_smt_and_per_thread_counting_are_read_from_the_events(tacho, shared):
    result = tacho.json("topdown", "-i", CASES / "skl-real-l2-perthread/counts.csv",
                        "--cpu-id", "GenuineIntel-6-5E-3")
    assert result["method"][0]["smt"]
    assert percents(result)["memory_bound"] == pytest.approx(48.8, abs=0.1)


def test_it_goes_as_deep_as_the_counts(analyse):
    result = analyse(lines(ZEN_COUNTS))
    assert percents(result) == pytest.approx(ZEN_SHARES) and not result["notes"]
    assert result["findings"][0]["node"] == "backend_bound"


def test_a_missing_event_fails_its_nodes_alone(analyse):
    counts = {**ZEN_COUNTS, "de_src_op_disp.all": "<not supported>"}
    result = analyse(lines(counts), "-l1")
    assert percents(result) == pytest.approx({**ZEN_SHARES, "bad_speculation": None})
    assert "bad_speculation" in result["notes"][0]["summary"] and not result["findings"]


def test_a_node_takes_its_counts_from_one_group(analyse):
    """The second group saw a busier time, so its cycles do not go with the first's events."""
    first = dict(list(ZEN_COUNTS.items())[:4])
    second = {"ls_not_halted_cyc": 3000, "de_no_dispatch_per_slot.backend_stalls": 8100,
              "de_no_dispatch_per_slot.smt_contention": 0}
    result = analyse(lines(first, ns=400, percent=40) + lines(second, ns=600, percent=60))
    assert percents(result) == pytest.approx(ZEN_SHARES)
    assert {row["key"]: row["running_percent"] for row in result["topdown"]}["backend_bound"] == 60


@pytest.mark.parametrize("again, named", [(None, False), (1500, True), (2100, False)])
def test_a_short_run_has_a_verdict_if_its_groups_agree(analyse, again, named):
    """The back end leads by 15 points. A second group may give Retiring, at 25% or 35%."""
    counts = {**ZEN_COUNTS, "de_no_dispatch_per_slot.no_ops_from_frontend": 1500,
              "de_no_dispatch_per_slot.backend_stalls": 2400}
    second = {"ls_not_halted_cyc": 1000, "ex_ret_ops": again} if again else {}
    text = lines(counts, ns=4_000_000, percent=50) + lines(second, ns=4_000_001, percent=50)
    assert bool(analyse(text)["findings"]) == named


def test_a_damaged_line_is_named_by_its_event(tacho, workdir):
    (workdir / "counts.csv").write_text(lines({**ZEN_COUNTS, "ls_not_halted_cyc": "#N/A"}))
    run = tacho("topdown", "-i", "counts.csv", *ZEN, status=125)
    assert "no count of ls_not_halted_cyc" in " ".join(run.stderr.split())


def test_intervals_stay_apart_and_an_idle_one_has_no_numbers(analyse):
    result = analyse(lines(ZEN_COUNTS, "1.000000001,") +
                     lines(dict.fromkeys(ZEN_COUNTS, 0), "2.000000002,"))
    assert {(round(row["time"]), row["percent"]) for row in result["topdown"]
            if row["key"] == "retiring"} == {(1, 25), (2, None)}
    assert not result["notes"]


def test_numa_nodes_stay_apart(tacho, analyse):
    result = analyse(lines(ZEN_COUNTS, "N0,8,") + lines({**ZEN_COUNTS, "ex_ret_ops": 600}, "N1,8,"))
    assert {row["numa_node"]: row["percent"] for row in result["topdown"]
            if row["node"] == "retiring"} == pytest.approx({0: 25, 1: 10})
    assert "\nN1,retiring,10.0," in tacho("topdown", "-i", "counts.csv", "-x,", *ZEN).stdout


@pytest.mark.parametrize("cgroups", [["web", "db"], ["web", "db", "cache"]])
def test_each_cgroups_tree_has_its_name(tacho, workdir, cgroups):
    (workdir / "counts.csv").write_text("".join(
        lines({f"{name},{cgroup}": count for name, count in ZEN_COUNTS.items()})
        for cgroup in cgroups))
    text = tacho("topdown", "-i", "counts.csv", *ZEN).stdout
    assert re.findall(r"cgroup (\w+)", text) == cgroups


@pytest.mark.parametrize("cpu, width", [("0x410fd8e0", 5), ("0x410fd841", 10)])
def test_neoverse_3_has_arms_two_levels(analyse, cpu, width):
    """The codes and formulas are those of Arm's telemetry specifications."""
    slots = {"r3d": 500, "r3e": 250, "r3f": 750}
    others = {"r11": 1000, "r3a": 80, "r3b": 100, "r8162": 50, "r23": 200, "r8158": 50,
              "r8160": 150, "r24": 400, "r8164": 320, "r816a": 80}
    counts = {name: n * width for name, n in slots.items()} | others
    result = analyse(lines(counts), "--cpu-id", cpu)
    assert percents(result) == pytest.approx({
        "frontend_bound": 20, "bad_speculation": 10, "backend_bound": 50, "retiring": 20,
        "frontend_mem_bound": 25, "frontend_core_bound": 75,
        "backend_mem_bound": 80, "backend_core_bound": 20})
    assert [(row["node"], round(row["percent"])) for row in result["findings"]] == [
        ("backend_mem_bound", 40)]


@pytest.mark.parametrize("change", [
    lambda text: text.replace("\n", "\r\n"), lambda text: "\ufeff" + text,
    lambda text: text.replace(",", ";"), lambda text: text.replace(",", "\t"), str.upper,
    lambda text: "# started on Monday\n\nthe program's output\n" + text,
    lambda text: text.replace(",1000,100", ":u,1000,100"),
], ids=["crlf", "bom", "semicolons", "tabs", "capitals", "title", "user-only"])
def test_a_file_may_be_saved_in_other_ways(analyse, change):
    assert percents(analyse(change(lines(ZEN_COUNTS)))) == pytest.approx(ZEN_SHARES)


def test_a_stored_result_is_shown_again(tacho, analyse, workdir):
    (workdir / "stored.json").write_text(json.dumps(analyse(lines(ZEN_COUNTS))))
    assert tacho("topdown", "-i", "stored.json").stdout == tacho(
        "topdown", "-i", "counts.csv", *ZEN).stdout


def test_another_cpus_counts_ask_for_its_id(tacho, workdir):
    (workdir / "counts.csv").write_text(lines(ZEN_COUNTS))
    run = tacho("topdown", "-i", "counts.csv", "--cpu-id", "GenuineIntel-6-55-4", status=125)
    assert "counts.csv" in run.stderr and "--cpu-id" in run.stderr


@pytest.mark.parametrize("cpu, most", [("GenuineIntel-6-55-4", 50), ("GenuineIntel-6-8F-8", 32)])
@pytest.mark.parametrize("tables", [LINUX, INTEL], ids=["linux", "intel"])
def test_level_6_needs_a_fifth_fewer_groups_than_toplev(tacho, shared, cpu, most, tables):
    text = tacho("topdown", "--print-perf-command", "-a", "-l6", "--cpu-id", cpu, "--smt", "on",
                 "--tables", tables).stdout
    assert 10 < text.count("{") <= most


def test_a_note_among_toplevs_columns_cannot_control_a_terminal(tacho, workdir):
    (workdir / "r.json").write_text(json.dumps({
        "schema": 1, "command": "topdown", "notes": [{"summary": "a\x1b\x9b\u202eb,\xe9"}]}))
    assert tacho("topdown", "-i", "r.json", "-x,").stdout == "# ab\xe9\n"
