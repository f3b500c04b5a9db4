"""tacho diff, on recordings and results whose differences are known."""

import json
import math

import pytest

from support.results import notes
from support.toy_profile import toy

BEFORE = {"main;parse": 1000, "main;walk": 1000}


def diff(tacho, *args, **options):
    result = tacho.json("diff", "--symfs", ".", *args, **options)
    return result, {row["name"]: row for row in result["changes"]}


def stat(tacho, name, *counters, repeats=None, **more):
    """Each counter is (event, value, the standard error in percent)."""
    rows = [{"event": event, "value": value, "unit": "", "spread_percent": error,
             "quality": "measured" if value else "unsupported"} for event, value, error in counters]
    (tacho.cwd / name).write_text(json.dumps({
        "schema": 1, "command": "stat", "counters": rows, "run": {"repeats": repeats}, **more}))
    return name


def test_a_function_is_judged_against_sampling_noise(tacho, workdir):
    toy(workdir, BEFORE, "perf.data.old")
    toy(workdir, {"main;parse": 1500, "main;walk": 1040, "main;leaf": 100})
    result, rows = diff(tacho)
    assert [(name, row["verdict"]) for name, row in rows.items()] == [
        ("cycles", "more"), ("parse", "more"), ("leaf", "more"), ("walk", "noise")]
    assert (rows["parse"]["change_percent"], rows["parse"]["impact_percent"]) == (50, 25)
    assert rows["parse"]["noise"] == pytest.approx(3.291 * 1000 * math.sqrt(1000 + 1500))
    assert [tree["side"] for tree in result["call_trees"]] == ["before", "after"]
    assert sorted(tacho("diff", "--symfs", ".", "--format", "folded").stdout.splitlines()) == [
        "app;main;leaf 0 100", "app;main;parse 1000 1500", "app;main;walk 1000 1040"]
    text = tacho("diff", "--symfs", ".").stdout
    assert "+50.0%   +-16%" in text and "and 1 within noise" in text and text.isascii()
    assert max(map(len, text.splitlines())) <= 80


@pytest.mark.parametrize("after, limit, status", [
    (BEFORE, 0, 0),
    ({"main;parse": 1400, "main;walk": 1000}, 10, 1),
    ({"main;parse": 1400, "main;walk": 1000}, 25, 0),
    ({"main;parse": 1060, "main;walk": 1000}, 1, 0),
    ({"main;parse": 1500, "main;walk": 500}, 10, 1),
    ({"main;parse": 1400}, 10, 0),
    ({"main;parse": 1000, "main;leaf": 1000}, 10, 0),
], ids=["same", "slower", "under the limit", "noise", "hidden by a gain", "work moved", "renamed"])
def test_the_gate_on_recordings(tacho, workdir, after, limit, status):
    toy(workdir, BEFORE, "a")
    toy(workdir, after, "b")
    text = tacho("diff", "--symfs", ".", "--fail-above", limit, "a", "b", status=status).stdout
    assert ("Failed" if status else "Passed") in text


def test_a_stored_report_compares_with_a_recording(tacho, workdir):
    toy(workdir, BEFORE)
    tacho("report", "--symfs", ".", "--format", "json", "-o", "base.json")
    assert {row["verdict"] for row in diff(tacho, "base.json", "perf.data")[1].values()} == {"same"}


def test_repeated_counts_get_welchs_test(tacho):
    """Five runs a side, with equal errors, have 8 degrees of freedom, for which t is 3.355."""
    a = stat(tacho, "a", ("cycles", 1000, 2), ("instructions", 1000, 2), repeats=5)
    b = stat(tacho, "b", ("cycles", 1100, 2 / 1.1), ("instructions", 1090, 2 / 1.09), repeats=5)
    _, rows = diff(tacho, a, b, "--fail-above", "5%", status=1)
    assert rows["cycles"]["noise"] == pytest.approx(3.355 * math.hypot(20, 20))
    assert [(row["verdict"], row["failed"]) for row in rows.values() if "failed" in row] == [
        ("more", True), ("noise", False)]
    diff(tacho, a, b, "--fail-above", 5, "-e", "instructions")
    diff(tacho, b, a, "--fail-above", 5)


def test_single_counts_say_that_their_noise_is_unknown(tacho):
    a = stat(tacho, "a", ("cycles", 10**6, None), ("faults", 3, None), ("cs", 100, None),
             ("branches", None, None))
    b = stat(tacho, "b", ("cycles", 55 * 10**4, None), ("cycles", 55 * 10**4, None),
             ("faults", 6, None), ("cs", 900, None), ("branches", 5, None))
    result, rows = diff(tacho, a, b, "--fail-above", 15)
    assert (rows["cycles"]["change_percent"], rows["cycles"]["noise"]) == (10, None)
    assert (rows["faults"]["verdict"], rows["cs"]["verdict"]) == ("noise", "more")
    assert (rows["branches"]["before"], rows["branches"]["verdict"]) == (None, None)
    assert "stat -r" in notes(result)
    diff(tacho, a, b, "--fail-above", 9, status=1)


def test_any_commands_tables_are_compared(tacho):
    def tables(percent, status):
        return {"topdown": [{"node": "Retiring", "percent": percent}],
                "checks": [{"name": "watchdog", "status": status}]}

    _, rows = diff(tacho, stat(tacho, "a", **tables(20, "on")),
                   stat(tacho, "b", **tables(35, "off")))
    assert (rows["Retiring"]["change"], rows["watchdog"]["verdict"]) == (15, "changed")


def test_real_results_compare(tacho, perf_events):
    for name, size in [("a", "1M"), ("b", "8M")]:
        tacho("stat", "-r", 3, "-e", "page-faults", "--format", "json", "-o", name,
              "dd", "if=/dev/zero", "of=/dev/null", f"bs={size}", "count=1", "conv=swab")
    assert diff(tacho, "a", "a", "--fail-above", 0)[1]["page-faults"]["verdict"] == "same"
    assert diff(tacho, "a", "b")[1]["page-faults"]["noise"] is not None


def test_a_gate_with_nothing_to_judge_does_not_pass(tacho, workdir):
    toy(workdir, BEFORE, "a")
    toy(workdir, BEFORE, "b", event="cpu-clock")
    assert "in common" in tacho("diff", "--fail-above", 5, "a", "b", status=125).stderr
    assert "missing" in tacho("diff", "a", "missing", status=125).stderr
    tacho("diff", "a", "b", "a", status=2)
    tacho("diff", "--fail-above", "lots", "a", "b", status=2)
