"""What perf's users type on first use."""

import re
import signal
import time

import pytest

from support.counts import rows
from support.paths import ROOT
from support.toy_profile import toy

SPELLINGS = (ROOT / "src/cli/help/spellings.c").read_text()


def items(bars):
    return bars.strip("|").split("|")


def remedy(tacho, *words):
    message, advice = tacho(*words, status=2).stderr.splitlines()
    assert message.startswith("tacho: unknown")
    return advice.strip()


@pytest.mark.parametrize("line, advice", [
    ("c2c record", "tacho mem sharing"),
    ("archive", "tacho pack"),
    ("sched latency", "tacho diagnose"),
    ("mem report", "tacho mem misses"),
    ("stat --topdown -a", "tacho topdown"),
    ("stat --td-level=2", "tacho topdown -l"),
    ("record -gD 100 true", "report --time"),
    ("topdown --run-sample", "--locate"),
    ("stat --per-sock3t", "--per-socket"),
    ("c2c|mem", "tacho --help"),
])
def test_the_answer_has_tachos_spelling(tacho, line, advice):
    assert advice in remedy(tacho, *line.split())


def test_every_spelling_can_be_reached(tacho):
    """One cannot if tacho has since gained the option, or one whose name starts so."""
    table = re.findall(r'\{ "(\|.*?\|)",\s+(?:NULL|"(\|.*?\|)"),', SPELLINGS)
    assert len(table) > 30
    for commands, options in table:
        for command in items(commands):
            for option in items(options):
                advice = remedy(tacho, *command.split(), *filter(None, [option]))
                assert "--help" not in advice and len(advice) <= 73, (command, option)


def test_pre_and_post_surround_each_run(tacho, workdir):
    tacho("stat", "-r2", "--pre", "echo pre >>log", "--post", "echo post >>log",
          "sh", "-c", "echo run >>log")
    assert (workdir / "log").read_text().split() == ["pre", "run", "post"] * 2


def test_pre_and_post_are_not_counted(tacho):
    touch = "dd if=/dev/zero of=/dev/null bs=8M count=1 status=none"
    start = time.monotonic()
    result = tacho.json("stat", "-r2", "--pre", f"{touch}; sleep 0.2", "--post", touch, "true")
    assert 2 * result["run"]["elapsed_seconds"] < time.monotonic() - start - 0.4
    assert rows(result, event="page-faults")[0]["value"] < 1024


def test_a_hook_has_no_signal_blocked_and_its_failure_ends_the_runs(tacho, workdir):
    run = tacho("stat", "-r3", "--post", "kill -TERM $$", "sh", "-c", "echo >>log", status=125)
    assert "signal 15 ended the command of --post" in run.stderr
    assert (workdir / "log").read_text() == "\n"
    assert "status 7" in tacho("stat", "--pre", "exit 7", "touch", "ran", status=125).stderr
    assert not (workdir / "ran").exists()


def test_a_hook_is_waited_for_where_sigchld_is_ignored(tacho):
    run = tacho("stat", "--pre", "exit 7", "true", status=125,
                preexec_fn=lambda: signal.signal(signal.SIGCHLD, signal.SIG_IGN))
    assert "status 7" in run.stderr


def test_the_summary_is_the_sum_of_the_intervals(tacho, perf_events):
    run = tacho("stat", "-I30", "--summary", "-x,", "-e", "page-faults", "sh", "-c",
                "sleep 0.05; sleep 0.05")
    *intervals, total = (line.strip().split(",") for line in run.stderr.splitlines())
    assert len(intervals) >= 1 and total[0] == "summary"
    assert int(total[1]) == sum(int(row[1]) for row in intervals if row[1].isdigit()) > 0
    text = tacho("stat", "-I30", "--summary", "-e", "page-faults", "sleep", "0.05").stderr
    assert re.search(r"\nCounters\n +[\d,]+ +page-faults", text.partition("sleep 0.05")[2])


def test_metric_only_leaves_the_counts_out(sim):
    zen4 = sim("zen4")
    result = zen4.json("stat", "--metric-only", "-e", "cycles,instructions", "true")
    assert result["counters"] == [] and "cpi" in [row["name"] for row in result["metrics"]]
    text = zen4("stat", "--metric-only", "-I1000", "-e", "cycles,instructions", "true").stderr
    assert re.search(r"^Metrics\n +\d\.\d{3} +\d\.\d+ ", text, re.M) and "Counters" not in text
    assert zen4.json("stat", "--metric", "cpi", "true")["counters"]


@pytest.mark.parametrize("words", ["--summary -I100 --format json true", "--pre true -p 1",
                                   "--metric-only -x, true", "--metric-only -n true"])
def test_conflicts_are_refused(tacho, words):
    assert words.split()[0] in tacho("stat", *words.split(), status=2).stderr


def test_monotonic_times_are_those_of_the_clock(tacho, perf_events):
    start = time.monotonic()
    tacho("record", "-k", "mono", "-e", "page-faults:u", "-c1", "true")
    end = time.monotonic()
    times = [float(word.rstrip(":")) for word in tacho("script", "-F", "time").stdout.split()]
    assert times and all(start <= moment <= end for moment in times)
    assert "write mono" in tacho("record", "-k", "boottime", "true", status=2).stderr


def test_the_clock_is_asked_of_the_kernel(tacho, perf, perf_events):
    tacho("record", "-k1", "true")
    assert re.search(r"use_clockid: 1.*clockid: 1", perf("evlist", "-v").stdout)


def test_max_stack_keeps_the_innermost_frames(tacho, workdir):
    toy(workdir, {"main;parse;leaf": 30, "main;walk;leaf": 20, "main": 10})
    folded = tacho("report", "--symfs", ".", "-G", "--max-stack", "2", "--format", "folded").stdout
    assert sorted(line.split(";", 1)[1] for line in folded.splitlines()) == [
        "main 10", "parse;leaf 30", "walk;leaf 20"]
    result = tacho.json("report", "--symfs", ".", "--max-stack", "2")
    assert result["events"][0]["whole_stacks_percent"] is None
