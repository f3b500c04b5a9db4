"""Finding and reading tables, on small ones of the tests' own."""

import json

import pytest

from support.tables import (INTEL_EVENTS, INTEL_METRICS, LINUX_RECORDS, SKYLAKE, ZEN4, TableError,
                            events, intel_metric, intel_tree, linux_tree, metrics, write_files)


def spec(cpu, name, tables=None, **options):
    return events(cpu, [name], tables, **options)[name].get("spec")


def test_every_spelling_of_an_event_is_one_event(tmp_path):
    names = ["A.B:c1:e1", "a.b:e1:c1", "cpu/A.B,cmask=0x1,edge/", "cpu@A.B,edge=1,cmask=1@",
             "r10400c4", "cpu/event=0xc4,umask=0,edge,cmask=1,name=x/", "A.B/cmask=1,edge/"]
    found = events(SKYLAKE, names, intel_tree(tmp_path))
    assert {(event["name"], event["spec"]) for event in found.values()} == {
        (names[0], "cpu/event=0xc4,cmask=0x1,edge=0x1/")}


@pytest.mark.parametrize("name, expected", [
    ("A.B:SUP", "cpu/event=0xc4/k"), ("A.B:u", "cpu/event=0xc4/u"),
    ("A.B:u0x3", "cpu/event=0xc4,umask=0x3/"),
    ("A.MISS:ocr_msr_val=0x20", "cpu/event=0xb7,umask=0x1,offcore_rsp=0x20/"),
    ("UNC_M.READS:c1", "uncore_imc/event=0x4,thresh=0x1,umask=0x3/"), ("TSC", "msr/tsc/"),
    ("A.B:c256", None), ("A.B:what", None), ("cpu/A.B", None), ("cpu/nothing=1/", None),
])
def test_suffixes(tmp_path, name, expected):
    assert spec(SKYLAKE, name, intel_tree(tmp_path)) == expected


def test_counters_follow_smt_and_the_kernels_rules(tmp_path):
    assert events(SKYLAKE, ["A.B"], intel_tree(tmp_path), smt=True)["A.B"]["counters"] == 0b11
    assert events(SKYLAKE, ["A.B"], tmp_path)["A.B"]["counters"] == 0b111111
    found = events("GenuineIntel-6-8F", ["r0148", "r012e", "cycles", "slots", "topdown-retiring"])
    assert [(event["counters"], event["fixed"]) for event in found.values()] == [
        (0xf, -1), (0xff, -1), (0xff, 1), (0, 3), (0, -1)]
    assert [events("GenuineIntel-6-3A", ["r01d1"], smt=smt)["r01d1"]["halves"]
            for smt in (True, False)] == [True, False]


def test_a_missing_event_fails_one_node(tmp_path):
    nodes = metrics("tree", SKYLAKE, intel_tree(tmp_path), counts={"A.B": 20, "cycles": 100})
    front, latency, retiring = nodes.values()
    assert latency["parent"] == "frontend_bound"
    assert (front["value"], front["over_threshold"]) == (20, True)
    assert [event["name"] for event in front["locate"]] == ["A.B", "A.MISS"]
    assert (retiring["quality"], retiring["missing"]) == (
        "unsupported", "no table has the event NO.SUCH")


def test_linuxs_metrics_name_each_other_and_constants(tmp_path):
    counts = {"a.b:c2": 60, "cycles": 100}
    top, under = metrics("tree", ZEN4, linux_tree(tmp_path), counts=counts).values()
    assert (top["value"], top["over_threshold"], top["locate"][0]["config"]) == (
        30, True, 0x1000003c2)
    assert (under["parent"], under["missing"]) == ("top", "it needs --const slots=NUMBER")
    given = metrics("tree", ZEN4, tmp_path, counts=counts, constants={"SLOTS": 3})
    assert given["under"]["value"] == pytest.approx(10)


def test_a_shallower_tree_does_not_replace_the_built_in_one(tmp_path):
    nodes = metrics("tree", ZEN4, linux_tree(tmp_path, LINUX_RECORDS[:3]))
    assert {node["origin"] for node in nodes.values()} == {"built-in"}


def test_the_first_matching_row_of_linuxs_map_wins(tmp_path):
    assert spec("AuthenticAMD-25-21-0", "only.zen3", linux_tree(tmp_path))
    assert not spec("AuthenticAMD-25-21-0", "a.b", tmp_path)
    assert spec("authenticamd-25-0a1", "a.b", tmp_path / "arch/x86")


def test_the_stepping_counts_where_the_map_has_one(tmp_path):
    assert spec("GenuineIntel-6-8f-8", "A.B", intel_tree(tmp_path))
    assert not spec("GenuineIntel-6-55-7", "A.B", tmp_path)
    with pytest.raises(TableError, match="two CPUs"):
        spec("GenuineIntel-6-55", "A.B", tmp_path)


def test_files_saved_on_windows_read_the_same(tmp_path):
    clean = metrics("metrics", SKYLAKE, intel_tree(tmp_path))
    for path in [*tmp_path.rglob("*.json"), tmp_path / "mapfile.csv"]:
        path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n\r\n"))
    assert metrics("metrics", SKYLAKE, tmp_path) == clean


def test_a_file_that_is_not_needed_is_not_read(tmp_path):
    write_files(intel_tree(tmp_path), {"SKX/events/uncore.json": "broken"})
    assert metrics("tree", SKYLAKE, tmp_path)
    write_files(tmp_path, {"SKX/metrics/metrics.json": "broken"})
    assert spec(SKYLAKE, "A.B", tmp_path)


def chain(length):
    return [{"MetricName": f"m{i}", "MetricExpr": f"m{i + 1} + m{i + 1}"} for i in range(length)]


@pytest.mark.parametrize("records, message", [
    ('[{"EventName": "a.b",\n"EventCode": }]', "line 2: not valid JSON"),
    ("", "line 1: not valid JSON"),
    ({"Header": {}}, "field Events: expected a list"),
    ([LINUX_RECORDS[0], {"EventCode": "0x1"}], "record 2: field EventName is missing"),
    ([{**LINUX_RECORDS[0], "UMask": "three"}, LINUX_RECORDS[1]],
     "a.b: field UMask: 'three' is not a number"),
    ([{**LINUX_RECORDS[0], "UMask": "0x100"}, LINUX_RECORDS[1]],
     "a.b: field UMask: '0x100' does not fit"),
    ([{"MetricName": "m", "MetricExpr": "1 +"}], "m: field MetricExpr: expected a number"),
    ([{"MetricName": "m"}], "m: field MetricExpr: it is missing"),
    ([{"MetricName": "m", "MetricExpr": "1", "MetricThreshold": "m >"}],
     "m: field MetricThreshold: expected"),
    ([{"MetricName": "m", "MetricExpr": "n"}, {"MetricName": "n", "MetricExpr": "m"}],
     "n: field MetricExpr: m is defined by itself"),
    (chain(40), "m24: field MetricExpr: metrics name each other more than 24 deep"),
    ([{"ArchStdEvent": "X"}], "X: field ArchStdEvent"),
])
def test_a_broken_table_names_its_file_and_field(tmp_path, records, message):
    with pytest.raises(TableError) as error:
        metrics("metrics", ZEN4, linux_tree(tmp_path, records))
    assert str(error.value).startswith(f"{tmp_path}/arch/x86/zen4/pipeline.json: {message}")


def test_a_broken_table_of_intels_does_too(tmp_path):
    with pytest.raises(TableError, match=r"metrics.json: m: field Formula: expected '\)'"):
        metrics("metrics", SKYLAKE, intel_tree(tmp_path, metrics=[intel_metric("m", "(1")]))
    write_files(tmp_path, {"mapfile.csv": "\nGenuineIntel-6-8F,V1,/../x.json,core"})
    with pytest.raises(TableError, match="mapfile.csv: line 2: field Filename"):
        metrics("metrics", SKYLAKE, tmp_path)


def test_a_metric_that_is_named_often_is_computed_once(tmp_path):
    records = chain(22) + [{"MetricName": "m22", "MetricExpr": "cycles"}]
    found = metrics("metrics", ZEN4, linux_tree(tmp_path, records), counts={"cycles": 1})
    assert found["m0"]["value"] == 2**22


@pytest.mark.parametrize("variable, below", [("HOME", ".cache/"), ("XDG_CACHE_HOME", ""),
                                             ("XDG_CACHE_DIR", "")])
def test_the_cache_of_pmu_tools_is_used(tmp_path, variable, below):
    atom = [{**INTEL_EVENTS[0], "EventCode": "0xc5"}]
    write_files(tmp_path, {
        f"{below}pmu-events/{SKYLAKE}-core.json": {"Events": INTEL_EVENTS},
        f"{below}pmu-events/{SKYLAKE}-metrics.json": {"Metrics": INTEL_METRICS},
        f"{below}pmu-events/GenuineIntel-6-97-hybridcore-Core.json": INTEL_EVENTS,
        f"{below}pmu-events/GenuineIntel-6-97-hybridcore-Atom.json": atom})
    env = {variable: tmp_path}
    assert "branchiness" in metrics("metrics", SKYLAKE, env=env)
    assert spec("GenuineIntel-6-97-2", "A.B", env=env) == "cpu_core/event=0xc4/"
    assert spec("GenuineIntel-6-97-2", "cpu_atom/A.B/", env=env) == "cpu_atom/event=0xc5/"
    assert not spec("GenuineIntel-6-8F", "A.B", env=env)


def test_variables_name_files_that_come_before_the_cache(tmp_path):
    intel_tree(tmp_path / "tacho/tables/intel-perfmon")
    (tmp_path / "mine").write_text(json.dumps([{"EventName": "A.B", "EventCode": "0x11"}]))
    (tmp_path / "uncore").write_text(json.dumps([{**INTEL_EVENTS[2], "Unit": "UPI LL"}]))
    env = {"XDG_CACHE_HOME": tmp_path, "EVENTMAP": tmp_path / "mine", "UNCORE": tmp_path / "uncore"}
    assert spec(SKYLAKE, "A.B", env=env) == "cpu/event=0x11/"
    assert spec(SKYLAKE, "UNC_M.READS", env=env) == "uncore_upi/event=0x4,umask=0x3/"
    assert spec(SKYLAKE, "A.MISS", env=env)
    assert metrics("tree", SKYLAKE, env=env)["frontend_bound"]["events"][0]["config"] == 0x11
    with pytest.raises(TableError, match="OFFCORE is 'nowhere', which is no file"):
        spec(SKYLAKE, "A.B", env={"OFFCORE": "nowhere"})


def test_a_formula_that_can_do_without_a_retire_latency_is_an_estimate(tmp_path):
    names = ("A.B", "A.B:retire_latency")
    intel = intel_tree(tmp_path / "intel", metrics=[
        intel_metric("guarded", "a * b if ( b > = 0 ) else a * 7", *names),
        intel_metric("bare", "a * b", *names)])
    linux = linux_tree(tmp_path / "linux", LINUX_RECORDS[:1] + [
        {"MetricName": "guarded", "MetricExpr": "a.b * cpu@a.b@R if 0 < cpu@a.b@R else a.b * 7"},
        {"MetricName": "bare", "MetricExpr": "a.b * cpu@a.b@R"}])
    for cpu, tables in ((SKYLAKE, intel), (ZEN4, linux)):
        found = metrics("metrics", cpu, tables, counts={"A.B": 3})
        assert (found["guarded"]["value"], found["guarded"]["quality"]) == (21, "estimated")
        assert "retire latency" in found["bare"]["missing"]


@pytest.mark.parametrize("change", [
    lambda text: text.replace("\n", "\r"), lambda text: text.replace("Family-model", "CPU"),
], ids=["cr", "title"])
def test_a_map_file_may_be_saved_in_other_ways(tmp_path, change):
    path = intel_tree(tmp_path) / "mapfile.csv"
    path.write_text(change(path.read_text()))
    assert spec(SKYLAKE, "A.B", tmp_path) == "cpu/event=0xc4/"


def test_a_node_with_a_broken_level_does_not_vanish(tmp_path):
    nodes = [{**INTEL_METRICS[0], "Level": "n/a"}] + INTEL_METRICS[1:]
    with pytest.raises(TableError, match="metrics.json: Frontend_Bound: field Level"):
        metrics("tree", SKYLAKE, intel_tree(tmp_path, metrics=nodes))


def test_a_node_without_a_parent_is_not_taken_for_level_1(tmp_path):
    orphan = {"MetricName": "orphan", "MetricExpr": "1", "MetricGroup": "TopdownL2"}
    nodes = metrics("tree", ZEN4, linux_tree(tmp_path, LINUX_RECORDS + [orphan]))
    assert set(nodes) == {"top", "under"}
