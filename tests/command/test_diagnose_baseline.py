"""What a change did. Stored results are written here, so that the right answer is known."""

import json
import statistics

import pytest

from support.results import by, notes, verdict


def diagnosis(seconds, *hot, verdict="cpu-bound", profile=(), waited=0, **run):
    """A run that computes all the time; `hot` and `profile` are (function, percent)."""
    return {
        "schema": 1, "command": "diagnose", "machine": {}, "notes": [],
        "run": {"target": "./app", "launched": True, "ended": "exited", "exit_status": 0,
                "elapsed_seconds": seconds, **run},
        "findings": [{"kind": verdict, "percent": 100}] + [
            {"kind": "hot-code", "symbol": name, "percent": percent} for name, percent in hot],
        "time": [{"state": "user", "seconds": seconds - waited, "percent": 100},
                 {"state": "kernel", "seconds": 0, "percent": 0},
                 {"state": "cpu-wait", "seconds": waited, "percent": 0, "others_seconds": 9}],
        "threads": [{"cpu_wait_seconds": waited}],
        "events": [{"event": "cpu-clock"}],
        "profile": [{"event": "cpu-clock", "symbol": name, "percent": percent}
                    for name, percent in (*hot, *profile)],
    }


def repeated(*times):
    mean = statistics.mean(times)
    return diagnosis(mean, repeats=len(times), mean_seconds=mean,
                     spread_percent=100 * statistics.stdev(times) / len(times) ** 0.5 / mean)


@pytest.fixture
def compare(tacho, workdir):
    def run(before, after):
        (workdir / "before.json").write_text(json.dumps(before))
        (workdir / "after.json").write_text(json.dumps(after))
        return tacho.json("diagnose", "-i", "after.json", "--baseline", "before.json")["baseline"]
    return run


def test_each_finding_has_a_fate(compare):
    baseline = compare(
        diagnosis(10, ("fixed", 50), ("halved", 20), ("kept", 15), profile=[("hidden", 8)]),
        diagnosis(5, ("kept", 30), ("added", 25), ("halved", 20), ("hidden", 16),
                  profile=[("fixed", 1)]))
    fates = by(baseline["findings"], "subject")
    assert {name: row["status"] for name, row in fates.items()} == {
        "fixed": "gone", "halved": "smaller", "kept": "same", "added": "new",
        "hidden": "same"}
    assert (fates["fixed"]["before_seconds"], fates["fixed"]["after_seconds"]) == (5, 0.05)
    assert fates["added"]["before_seconds"] is None
    assert (baseline["outcome"], baseline["speedup"], baseline["change_percent"]) == (
        "faster", 2, -50)
    assert "hot-code in kept" in baseline["bottleneck"]


def test_merged_findings_are_judged_apart(compare):
    before = diagnosis(10, ("parse", 50))
    before["findings"][1]["related"] = [{"kind": "hot-code", "symbol": "malloc", "percent": 30}]
    fates = by(compare(before, diagnosis(8, ("parse", 25)))["findings"], "subject")
    assert (fates["parse"]["status"], fates["malloc"]["status"]) == ("same", "gone")


def test_code_that_only_lost_its_rank_has_not_gone(compare):
    baseline = compare(diagnosis(1, ("parse", 50)),
                       diagnosis(10, ("added", 90), profile=[("parse", 5)]))
    assert by(baseline["findings"], "subject")["parse"]["status"] == "same"
    assert baseline["outcome"] == "slower"


@pytest.mark.parametrize("before, after, outcome", [
    (diagnosis(1), diagnosis(0.95), "noise"),
    (diagnosis(1), diagnosis(0.8), "faster"),
    (diagnosis(0.004), diagnosis(0.001), "noise"),
    (diagnosis(1, waited=0.4), diagnosis(0.6), "noise"),
])
def test_the_noise_of_single_runs_is_an_estimate(compare, before, after, outcome):
    baseline = compare(before, after)
    assert (baseline["outcome"], baseline["noise_quality"]) == (outcome, "estimated")
    assert "assumed" in baseline["summary"]


def test_repeats_measure_the_noise(compare):
    steady = (0.99, 1.0, 1.01, 1.0, 1.0)
    baseline = compare(repeated(*steady), repeated(*(time - 0.03 for time in steady)))
    assert (baseline["outcome"], baseline["noise_quality"]) == ("faster", "measured")
    # Student's t for 8 degrees of freedom at 99%.
    assert baseline["noise_seconds"] == pytest.approx(
        3.355 * statistics.stdev(steady) * (2 / 5) ** 0.5, rel=0.001)
    assert compare(repeated(0.5, 1, 1.5, 1, 1), repeated(0.3, 0.8, 1.3))["outcome"] == "noise"
    assert compare(diagnosis(1.1), repeated(*steady))["noise_quality"] == "estimated"


def test_a_run_that_was_cut_off_shows_no_gain(compare):
    baseline = compare(diagnosis(5, ("parse", 80), ended="duration"), diagnosis(1, ("parse", 80)))
    assert baseline["outcome"] is baseline["speedup"] is None
    assert by(baseline["findings"], "subject")["parse"]["status"] == "same"


def test_a_run_that_failed_is_doubted(compare):
    baseline = compare(diagnosis(5), diagnosis(1, exit_status=139))
    assert "exit statuses differ (139, and 0 before)" in baseline["summary"]
    assert baseline["outcome"] is baseline["speedup"] is None


def test_a_baseline_of_another_command_says_so(compare):
    assert "another command: ./b." in compare(diagnosis(5, target="./b"), diagnosis(1))["summary"]
    assert "another command" not in compare(diagnosis(5), diagnosis(1))["summary"]


def test_a_wait_that_only_became_the_verdict_is_not_new(compare):
    def run(computing, verdict):
        seconds = {"user": computing, "kernel": 0, "sleep": 2}
        time = [{"state": state, "seconds": part, "percent": 100 * part / (computing + 2)}
                for state, part in seconds.items()]
        share = 100 * max(seconds.values()) / (computing + 2)
        return {**diagnosis(computing + 2), "time": time,
                "findings": [{"kind": verdict, "percent": share}]}

    fates = by(compare(run(3, "cpu-bound"), run(1.5, "sleeping"))["findings"], "kind")
    assert (fates["sleeping"]["status"], fates["sleeping"]["before_seconds"]) == ("same", 2)
    assert (fates["cpu-bound"]["status"], fates["cpu-bound"]["after_seconds"]) == ("smaller", 1.5)


def test_a_run_that_could_not_have_seen_code_does_not_judge_it(compare):
    unsampled = diagnosis(1)
    del unsampled["profile"]
    assert compare(diagnosis(1, ("parse", 80)), unsampled)["findings"] == []
    grouped = diagnosis(1, ("_int_free", 40))
    grouped["findings"][1]["subject"] = "memory allocation"
    assert compare(diagnosis(1), grouped)["findings"] == []
    assert compare({**diagnosis(1), "areas": []}, grouped)["findings"][0]["status"] == "new"


def test_the_loop_on_a_real_program(nobody, built, workdir):
    first = nobody("diagnose", "--save", "before.json", "sleep", 1.5)
    assert "Verdict: sleeping" in first.stderr
    result = nobody.json("diagnose", "--baseline", "before.json", "--save", "before.json", "true")
    baseline = result["baseline"]
    assert (baseline["outcome"], baseline["before_verdict"]) == ("faster", "sleeping")
    assert baseline["before_seconds"] == pytest.approx(1.5, abs=0.4)
    assert baseline["after_verdict"] == verdict(result)
    assert baseline["findings"][0]["status"] == "gone"
    assert "Against before.json: faster" in nobody("diagnose", "-i", "before.json").stdout


def test_repeats_show_the_typical_run_and_keep_a_failure(tacho, workdir):
    script = "echo >>runs; n=$(wc -l <runs); sleep 0.$((n * 3 - 2)); [ $n != 1 ]"
    result = tacho.json("diagnose", "-r", 3, "sh", "-c", script, status=1)
    run = result["run"]
    assert "In 1 of 3, the exit status was not 0" in notes(result)
    assert (run["repeats"], (workdir / "runs").read_text()) == (3, "\n" * 3)
    assert 0.4 <= run["elapsed_seconds"] and 0.4 <= run["mean_seconds"]
    assert run["exit_status"] == 0


def test_a_repeat_that_cannot_start_keeps_the_runs_before_it(tacho, workdir):
    (workdir / "once").write_text("#!/bin/sh\nrm $0\n")
    (workdir / "once").chmod(0o755)
    done = tacho("diagnose", "-r", 3, "./once", status=127)
    assert "Verdict:" in done.stderr and "./once" in done.stderr.split("tacho: ")[-1]


@pytest.mark.parametrize("content, message", [
    (None, "cannot read"),
    ("text", "not one of tacho's JSON results"),
    (json.dumps({**diagnosis(1), "command": "stat"}), "tacho diff"),
    (json.dumps({**diagnosis(1), "findings": []}), "not a diagnosis"),
    (json.dumps({**diagnosis(1), "time": []}), "not a diagnosis"),
])
def test_a_bad_baseline_is_refused_before_anything_runs(tacho, workdir, content, message):
    if content:
        (workdir / "before.json").write_text(content)
    done = tacho("diagnose", "--baseline", "before.json", "touch", "ran", status=125)
    assert message in done.stderr and not (workdir / "ran").exists()


@pytest.mark.parametrize("arguments, message", [
    ("-r 2 -p 1", "whole runs"),
    ("-r 101 true", "100 at most"),
    ("--deep -i x.json", "need a command"),
])
def test_a_mistake_is_named(tacho, arguments, message):
    assert message in tacho("diagnose", *arguments.split(), status=2).stderr


@pytest.mark.parametrize("arguments", [
    "--save new.json -o ./new.json true", "--baseline old.json -o ./old.json true",
    "-i old.json --format html -o old.json"])
def test_a_report_does_not_replace_a_result(tacho, workdir, arguments):
    stored = json.dumps(diagnosis(1))
    (workdir / "old.json").write_text(stored)
    tacho("diagnose", *arguments.split(), status=125)
    assert (workdir / "old.json").read_text() == stored and not (workdir / "new.json").exists()
