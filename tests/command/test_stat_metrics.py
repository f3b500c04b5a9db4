"""The tables' events and metrics in stat, list and record."""

import pytest

from support.tables import CASES, SKYLAKE, intel_metric, intel_tree, write_files

BUSY = ("sh", "-c", "i=0; while [ $i -lt 20000 ]; do i=$((i + 1)); done")


def by_name(result):
    return {row["name"]: row for row in result["metrics"]}


def causes(result):
    return " ".join(note["cause"] for note in result["notes"])


@pytest.fixture
def tables(workdir):
    return intel_tree(workdir / "tables")


def test_named_events_are_opened_with_their_codes(sim, tables):
    tacho = sim("skylake-sp")
    result = tacho.json("stat", "--tables", tables,
                        "-e", "a.b:c1:u,A.MISS,cpu/A.B,inv/,UNC_M.READS", "true")
    assert [row["event"] for row in result["counters"]] == [
        "a.b:c1:u", "A.MISS", "cpu/A.B,inv/", "UNC_M.READS"]
    assert {(int(call["config"]), int(call["config1"])) for call in tacho.opens()} >= {
        (0x10000c4, 0), (0x1b7, 0x10001), (0x8000c4, 0), (0x304, 0)}


def test_record_samples_a_named_event(sim, tables):
    tacho = sim("skylake-sp")
    tacho("record", "--tables", tables, "-e", "A.B", "true")
    assert 0xc4 in [int(call["config"]) for call in tacho.opens()]


def test_a_group_of_metrics_recovers_the_machines_rates(sim, tables, whole_machine):
    tacho = sim("skylake-sp")
    result = tacho.json("stat", "--tables", tables, "-M", "mix,cpi", "-a", "--duration", "0.2")
    metrics = by_name(result)
    assert [row["name"] for row in result["metrics"]].count("cpi") == 1
    assert metrics["branchiness"]["value"] == pytest.approx(1 / 6, rel=0.02)
    channels = sum(call["config"] == 0x304 for call in tacho.opens())
    assert metrics["read_rate"]["value"] == pytest.approx(1280 * channels, rel=0.3)
    assert metrics["read_rate"]["unit"] == "MB/sec"


def test_a_missing_event_or_pmu_fails_one_metric(sim, tables):
    names = ["Retiring", "read_rate", "branchiness"]
    result = sim("ivy-bridge").json("stat", "--tables", tables, "-M", ",".join(names),
                                    *BUSY, env={"EVENTMAP": SKYLAKE})
    assert [by_name(result)[name]["quality"] for name in names] == [
        "unsupported", "unsupported", "measured"]
    assert "no table has the event NO.SUCH" in causes(result)
    assert "no PMU called uncore_imc" in causes(result)


def test_the_whole_machine_is_not_set_against_one_task(sim, workdir):
    tables = intel_tree(workdir, metrics=[intel_metric("mixed", "a / b", "UNC_M.READS", "A.B"),
                                          intel_metric("reads", "a", "UNC_M.READS")])
    result = sim("skylake-sp").json("stat", "--tables", tables, "-M", "mixed,reads", *BUSY)
    assert by_name(result)["mixed"]["value"] is None
    assert by_name(result)["reads"]["machine_wide"]
    assert any("with -a" in note["remedy"] for note in result["notes"])


def test_each_type_of_core_has_its_own_metrics(sim, workdir):
    result = sim("alder-lake").json("stat", "-M", "Retiring", *BUSY, env={"XDG_CACHE_DIR": workdir})
    assert {row["pmu"]: row["value"] for row in result["metrics"] if row["name"] == "Retiring"} == {
        "cpu_core": pytest.approx(40, abs=1), "cpu_atom": pytest.approx(20, abs=1)}


def test_another_machines_file_gives_what_its_counts_allow(tacho, tables, workdir):
    write_files(workdir, {"counts.csv": "50,,A.B,1000,100.00,,\n200,,instructions,1000,100.00,,\n"})
    read = ("stat", "-i", "counts.csv", "--cpu-id", SKYLAKE, "--tables", tables)
    assert {name: row["value"] for name, row in by_name(tacho.json(*read)).items()} == {
        "branchiness": 0.25}
    asked = tacho.json(*read, "-M", "frontend_bound")
    assert "no count of CPU_CLK_UNHALTED.THREAD" in causes(asked)


def test_a_real_run_gives_what_perf_printed(tacho, shared):
    result = tacho.json("stat", "-i", CASES / "zen4-real-l1/counts.csv", "-M", "PipelineL1",
                        "--cpu-id", "AuthenticAMD-25-61-2", "--tables", shared / "data/tables")
    assert by_name(result)["frontend_bound"]["value"] == pytest.approx(56.2, abs=0.15)


def test_list_searches_events_and_metrics(tacho, tables):
    def names(*words):
        result = tacho.json("list", "--cpu-id", SKYLAKE, "--tables", tables, *words)
        return [row.get("event") or row["name"]
                for row in result["event_names"] + result["metric_names"]]
    assert names("branches", "TEST") == ["A.B"]
    assert names("metrics", "mix") == ["branchiness", "read_rate"]
    assert names("unc_m.*") == ["UNC_M.READS"]


def test_a_plain_run_reads_no_table(tacho, workdir):
    write_files(workdir, {"tacho/tables/intel-perfmon/mapfile.csv": "broken"})
    env = {"XDG_CACHE_DIR": workdir}
    tacho("stat", "true", env=env)
    assert "mapfile.csv: line 1" in tacho("stat", "-M", "cpi", "true", env=env, status=125).stderr


@pytest.mark.parametrize("arguments, message", [
    (["-M", "branchyness"], "did you mean branchiness"),
    (["-e", "A.MIS"], "did you mean A.MISS"),
    (["-M", "cpi", "--const", "slots"], "not NAME=NUMBER"),
    (["-M", "cpi", "--smt", "yes"], "neither on nor off"),
    (["--cpu-id", SKYLAKE], "with -i"),
])
def test_mistakes_are_explained(sim, tables, arguments, message):
    run = sim("skylake-sp")("stat", "--tables", tables, *arguments, "true", status=2)
    assert message in run.stderr
