"""`tacho stat -i`: the output of perf stat."""

import os
import random
import re

import pytest

from support import process
from support.counts import counter, metric, rows, value
from support.results import notes

PLAIN = """\
the program says 12 apples

 Performance counter stats for './app 3':

{clock:>18} msec task-clock                #    0{point}500 CPUs utilized
{cycles:>18}      cycles                    #    3{point}000 GHz      (50{point}00%)
{instructions:>18}      instructions              #    1{point}17  insn per cycle
                                                  #    0{point}32  stalled cycles per insn
   <not supported>      branches

       2{point}469120000 seconds time elapsed
"""
SEPARATED = [
    ["1234.56", "msec", "task-clock", "1234560000", "100.00", "0.500", "CPUs utilized"],
    ["3703680000", "", "cycles:u", "617280000", "50.00", "3.000", "GHz"],
    ["", "", "", "", "0.32", "stalled cycles per insn"],
    ["41", "", "cpu/event=0xc4,umask=0x1/", "1234560000", "100.00", "", ""],
    ["<not counted>", "", "branches", "0", "0.00", "", ""],
]


@pytest.fixture
def read(tacho, workdir):
    def read(text):
        (workdir / "counts").write_bytes(text.encode())
        return tacho.json("stat", "-i", "counts")
    return read


def test_counts_can_be_pasted_at_a_terminal(tacho):
    keyboard, terminal = os.openpty()
    with open(keyboard, "wb", buffering=0) as typed, open(terminal, "rb") as stdin:
        typed.write(b"1234,,cycles,100,100.00,,\n\x04")
        assert value(tacho.json("stat", "-i", "/dev/stdin", stdin=stdin), "cycles") == 1234


def grouped(number, mark):
    return f"{number:,}".replace(",", mark)


@pytest.mark.parametrize("mark, point", [
    (",", "."), (".", ","), (" ", ","), ("\u202f", ","), ("\u00a0", ","), ("'", "."),
    ("\u2019", "."), ("", "."), ("", ","),
])
def test_any_locale_gives_the_same_numbers(read, mark, point):
    generator = random.Random(mark + point)
    numbers = [(generator.randrange(1, 10**digits), generator.randrange(1, 10**digits))
               for digits in range(1, 16)]
    result = read("".join(
        PLAIN.format(clock=f"{grouped(1234, mark)}{point}56", cycles=grouped(cycles, mark),
                     instructions=grouped(instructions, mark), point=point)
        for cycles, instructions in numbers))
    assert len(result["counters"]) == 4 * len(numbers) and len(result["notes"]) == 1
    for run, (cycles, instructions) in enumerate(numbers, 1):
        assert value(result, "task-clock", run=run) == 1234.56
        assert value(result, "cycles", run=run) == cycles
        assert counter(result, "cycles", run=run)["running_percent"] == 50
        assert metric(result, "cpi", run=run) == pytest.approx(cycles / instructions)
        assert metric(result, "cpus-used", run=run) == pytest.approx(0.5)


def test_indian_groups(read):
    text = PLAIN.format(clock="1,234.56", cycles="3,70,36,80,000", instructions="12,345", point=".")
    assert value(read(text), "cycles") == 3703680000


@pytest.mark.parametrize("point", ".,")
@pytest.mark.parametrize("separator", [",", ";", "\t", "|", ":", " ", "::", " | "])
def test_any_separator_gives_the_same_numbers(read, separator, point):
    lines = [separator.join(re.sub(r"(?<=\d)\.(?=\d)", point, field) for field in fields)
             for fields in SEPARATED]
    result = read("\ufeff# started on Monday\r\n\r\n" + "\r\n".join(lines))
    assert [(row["event"], row["value"], row["quality"]) for row in result["counters"]] == [
        ("task-clock", 1234.56, "measured"), ("cycles:u", 3703680000, "scaled"),
        ("cpu/event=0xc4,umask=0x1/", 41, "measured"), ("branches", None, "not-counted")]
    assert "skipped" not in notes(result)


def test_json_lines_with_a_decimal_comma(read):
    result = read('{"cpu" : "3", "counter-value" : "1,500000", "unit" : "msec", "event" : '
                  '"cpu-clock", "event-runtime" : 1500000, "pcnt-running" : 100,00}')
    assert value(result, "cpu-clock", cpu=3) == 1.5


def test_old_and_new_clocks_are_milliseconds(read):
    heading = " Performance counter stats for 'x':\n"
    for line in ("2.500000 task-clock (msec) # 0.5 CPUs utilized", "2.500000 task-clock",
                 "2,500,000      task-clock"):
        assert value(read(heading + line), "task-clock") == 2.5


def test_runs_without_a_heading_stay_apart_but_a_repeated_event_does_not_part_them(read):
    def runs(*events):
        text = "".join(f"5,,{event},10,100.00,,\n" for event in events)
        return [row.get("run") for row in read(text)["counters"]]

    assert runs("cycles", "branches", "cycles", "branches") == [1, 1, 2, 2]
    assert runs("cycles", "branches", "cycles", "instructions") == [None] * 4


def test_levels_are_not_mixed_in_a_ratio(read):
    result = read("10,,cycles:u,1,100.00\n20,,instructions:k,1,100.00\n40,,instructions:u,1,100.00")
    assert metric(result, "cpi") == 0.25


def test_a_damaged_line_is_reported(read):
    result = read("10,,cycles,1,100.00\nn/a,,branches,1,100.00\n40,,instruc")
    assert len(result["counters"]) == 1 and "skipped: 2, from line 2" in notes(result)


def test_digits_that_a_spreadsheet_dropped_make_an_estimate(read):
    row = counter(read('"1.9E+09";"";"cycles";"1";"100"'), "cycles")
    assert (row["value"], row["quality"]) == (1.9e9, "estimated")


@pytest.mark.parametrize("content, message", [
    (b"", "no counts of perf stat"), (b"12 apples\n5,pears\n", "no counts of perf stat"),
    ("5,,cycles".encode("utf-16"), "UTF-16"), (b"PERFILE2\0\0", "a recording"),
])
def test_another_kind_of_file_is_named(tacho, workdir, content, message):
    (workdir / "counts").write_bytes(content)
    assert message in tacho("stat", "-i", "counts", status=125).stderr


def test_a_stream_past_the_limit_is_refused(tacho):
    with process.start("cat", "/dev/zero") as endless:
        assert "larger than" in tacho("stat", "-i", "-", stdin=endless.stdout, status=125).stderr


@pytest.mark.parametrize("layout", [[], ["-x,"], ["-j"]], ids=str)
@pytest.mark.parametrize("words, keys", [
    (["-r", "2"], {"spread_percent"}), (["-I", "1000", "-a", "-A"], {"time", "cpu"}),
    (["-a", "--per-core"], {"socket", "core", "cpus"}), (["-a", "--per-node"], {"node", "cpus"}),
    (["-a", "-G", "/"], {"cgroup"}), (["--per-thread", "-p", os.getpid()], {"tid", "comm"}),
], ids=["repeats", "cpus", "cores", "nodes", "cgroup", "threads"])
def test_what_the_installed_perf_writes(tacho, perf, layout, words, keys):
    written = perf("stat", *layout, "-e", "cpu-clock,faults", *words, "true", status=None)
    if written.returncode:
        pytest.skip("perf may not measure that here")
    result = tacho.json("stat", "-i", "-", input=written.stderr)
    assert len(result["counters"]) == len(re.findall("cpu-clock|faults", written.stderr))
    assert len(result["runs"]) == 1
    # perf's plain layout leaves out a spread of 0, which the faults can have.
    checked = result["counters"][:1] if "-r" in words else result["counters"]
    assert all(keys <= row.keys() for row in checked)


# The numbers are read off the files.
@pytest.mark.parametrize("name, count, runs, event, keys, expected", [
    ("csv-default-amd", 10, 1, "instructions", {}, 3228986005),
    ("csv-two-column", 18, 1, "cpu-clock", {}, 59905.598997),
    ("plain-hybrid", 16, 1, "cpu_core/cpu-cycles:k/", {}, 2266583540),
    ("plain-locale-dots", 8, 1, "LLC-load-misses", {}, 38875),
    ("plain-locale-spaces", 200, 25, "task-clock", {"run": 2}, 4625.88),
    ("plain-repeat-hitm", 6, 3, "mem_load_uops_l3_hit_retired_xsnp_hitm", {"run": 3}, 5127486),
    ("plain-topdown", 39, 3, "topdown-be-bound", {"run": 1}, 1414213966),
    ("plain-uncore-imc-energy", 9, 1, "uncore_imc/data_reads/", {}, 179008.25),
    ("tsv-interval-percpu-uncore", 10330, 1, "cha/event=0x34,umask=0x1fe001/",
     {"time": 1.001047559, "cpu": 16}, 6680023),
])
def test_real_files(read, shared, name, count, runs, event, keys, expected):
    text = (shared / "data/stat" / f"{name}.txt").read_text()
    result = read(text)
    assert (len(result["counters"]), len(result["runs"])) == (count, runs)
    assert value(result, event, **keys) == expected and "skipped" not in notes(result)
    changed = text.replace("\n", "\r\n").replace("\t", ";")
    assert read(changed)["counters"] == result["counters"]


@pytest.mark.parametrize("name, metrics", [
    ("csv-default-amd", {"cpus-used": 0.999, "frequency": 3.666, "ipc": 1.70,
                         "backend-stall-share": 54.87, "branch-miss-rate": 0.28}),
    ("plain-locale-dots", {"cpus-used": 0.999, "ipc": 1.17, "branch-miss-rate": 13.05}),
    ("plain-uncore-imc-energy", {"ipc": 1.01, "cache-miss-rate": 26.236}),
])
def test_the_metrics_are_those_that_perf_printed(tacho, shared, name, metrics):
    result = tacho.json("stat", "-i", shared / "data/stat" / f"{name}.txt")
    assert {name: metric(result, name) for name in metrics} == pytest.approx(metrics, abs=0.006)
    assert not rows(result, "metrics", value=None)


def test_a_thread_may_have_any_name(read):
    names = ["a b", "12 x", "w (1)", "#x", "{x", "CPU1", "S0", "3", "a-1 2", None]
    plain = "".join(f"{name or '':>15}-7{n}      5      faults\n\n" for n, name in enumerate(names))
    separated = "".join(f"{name or ''}-7{n},5,,faults,1,100.00\n" for n, name in enumerate(names))
    for text in (" Performance counter stats for 'x':\n" + plain, separated):
        assert [row["comm"] for row in read(text)["counters"]] == names
