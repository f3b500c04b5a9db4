"""tacho report and tacho script on real programs, above all where profilers mislead."""

import re
import shutil
from collections import Counter

import pytest

from support import process
from support.paths import PROGRAMS
from support.recording import samples, share_in
from support.results import notes

pytestmark = pytest.mark.usefixtures("perf_events")

SOURCE = (PROGRAMS / "callers.cc").read_text().splitlines()
HOT_LINE = next(number for number, text in enumerate(SOURCE, 1) if "the hot line" in text)


@pytest.fixture
def callers(program):
    return program("callers.cc")


def perf_record(perf, *args):
    """Newer kernels deny a user the kernel's call chains, even of an event in user space."""
    perf("record", "-N", "--no-bpf-event", "--no-buildid", "-e", "cpu-clock:u", "-F", 4000,
         "--user-callchains", "-o", "perf.data", *args)


def totals(result):
    return {row["symbol"]: row["total_percent"] for row in result["profile"]}


@pytest.mark.usefixtures("unprivileged_perf_events")
def test_two_callers_show_ten_to_one_and_the_users_own_line(nobody, callers):
    nobody("record", "-g", "-F", 5000, callers, 150)
    result = nobody.json("report")
    assert result["profile"][0]["symbol"] == "work::scan"
    assert 7 < totals(result)["often"] / totals(result)["seldom"] < 14
    assert result["events"][0]["whole_stacks_percent"] > 98
    assert result["sampling"]["sampled_percent"] > 0
    inlined = [row["symbol"] for row in result["profile"] if row.get("inlined")]
    assert any("repeat" in name for name in inlined) and not any("count" in n for n in inlined)

    line = nobody.json("report", "--sort", "srcline")["profile"][0]
    assert line["file"].endswith("callers.cc") and "std::count" in line["text"]
    assert (line["line"], line["percent"] > 90) == (HOT_LINE, True)
    assert max(map(len, nobody("report").stdout.splitlines())) <= 80


def test_perfs_frame_pointer_stacks_are_said_to_be_cut(tacho, perf, callers):
    perf_record(perf, "-g", callers, 30)
    result = tacho.json("report", "--no-inline")
    assert result["profile"][0]["percent"] == pytest.approx(
        share_in(samples(perf), "work::scan"), abs=0.01)
    assert result["events"][0]["whole_stacks_percent"] < 20
    assert "reach their thread's entry" in notes(result)


def test_perfs_stack_copies_are_unwound_or_said_to_be_short(tacho, perf, callers):
    perf_record(perf, "--call-graph", "dwarf,1024", callers, 30)
    theirs = Counter(name for sample in samples(perf) for name in set(sample.stack))
    ours = {row["symbol"]: row["total_samples"]
            for row in tacho.json("report", "--no-inline")["profile"]}
    assert ours["often"] == pytest.approx(theirs["often"], abs=2) and ours["often"] > 50

    perf_record(perf, "--call-graph", "dwarf,8", callers, 30)
    assert "Only 8 B of each stack were recorded" in notes(tacho.json("report", "--no-inline"))


def test_stripped_code_has_a_row_for_each_function(tacho, callers):
    process.run("strip", "-o", tacho.cwd / "app", callers)
    start = re.search(r"^0*(\w+) t work::scan", process.run("nm", "-C", callers).stdout, re.M)[1]
    tacho("record", "-e", "cpu-clock:u", "./app", 40)
    result = tacho.json("report")
    assert result["profile"][0]["symbol"] == f"app+0x{start}"
    assert result["profile"][0]["percent"] > 80 and "stripped" in notes(result)


def test_a_replaced_binary_lends_no_names(tacho, callers, program):
    shutil.copy(callers, tacho.cwd / "app")
    tacho("record", "-e", "cpu-clock:u", "./app", 20)
    shutil.copy(program("burn.c"), tacho.cwd / "app")
    result = tacho.json("report", "--dsos", "app")
    assert [row["symbol"] for row in result["profile"]] == [None]
    assert "replaced" in notes(result)

    old = tacho.cwd / "root" / tacho.cwd.relative_to("/")
    old.mkdir(parents=True)
    shutil.copy(callers, old / "app")
    assert tacho.json("report", "--symfs", "root")["profile"][0]["symbol"] == "work::scan"


@pytest.mark.parametrize("options", [[], ["-G"], ["-F", "comm,pid,tid,time,ip,sym", "--ns"]])
def test_script_prints_what_perf_script_does(tacho, perf, program, options):
    perf_record(perf, "-g", "--sample-cpu", program("burn.c", "-fno-omit-frame-pointer"), 20)

    def own_code(text):
        """System libraries have several names for one function."""
        return [line.split() for line in text.splitlines()
                if re.search(r" (burn|main)\b|^burn ", line)
                and not re.search(r"\.so|vdso|unknown", line)]

    ours = own_code(tacho("script", "--no-inline", *options).stdout)
    assert ours == own_code(perf("script", "--no-inline", *options).stdout) and len(ours) > 40


def test_a_live_profile_agrees_with_perfs(tacho, perf, program):
    """Both sample the same run, so they differ by chance alone: one deviation is 1.3 points."""
    tacho("record", "-e", "cpu-clock:u", "-F", 4000, "-o", "tacho.data", "--", shutil.which("perf"),
          "record", "-N", "--no-bpf-event", "--no-buildid", "-e", "cpu-clock:u", "-F", 3700,
          "-o", "perf.data", program("shares.c"), 700)
    ours = tacho.json("report", "-i", "tacho.data", "-s", "symbol", "--dsos", "shares",
                      "--percentage", "relative")["profile"][:3]
    listed = perf("report", "--stdio", "-s", "symbol", "--dsos", "shares", "--percentage",
                  "relative").stdout
    theirs = re.findall(r"(?m)^ +([\d.]+)% +\[\.\] (\w+)", listed)[:3]
    assert [name for _, name in theirs] == ["six", "three", "one"]
    assert [row["symbol"] for row in ours] == [name for _, name in theirs]
    assert [row["percent"] for row in ours] == pytest.approx(
        [float(percent) for percent, _ in theirs], abs=7)
