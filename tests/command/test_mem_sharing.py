"""tacho mem sharing on real programs, with no PMU and no privileges."""

import os
import random
import time

import pytest

from support import host, process
from support.paths import PROGRAMS
from support.results import findings

pytestmark = pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="it needs two CPUs")

# The case: its kind, the pattern of its advice, and its fields by their offsets in the line.
CONTENDED = {
    "c stores": ("false", "written", {0: "position.head", 8: "position.tail"}),
    "c array": ("false", "elements", {0: "counts[0]", 4: "counts[1]"}),
    "c grid": ("false", "elements", {32: "grid[1][0].count", 48: "grid[1][1].count"}),
    "c atomics": ("false", "written", {8: "stats.hits", 16: "stats.misses"}),
    "c reader": ("false", "read-mostly", {0: "settings.limit", 8: "settings.progress"}),
    "c mutexes": ("false", "lock", {0: "mutexes[0]", 40: "mutexes[1]"}),
    "c spinlock": ("false", "lock", {0: "bank.lock", 8: "bank.audits"}),
    "c heap": ("false", "written", {8: "stats.hits", 16: "stats.misses"}),
    "compressed heap": ("false", "written", {8: "stats.hits", 16: "stats.misses"}),
    "c heap-chain": ("false", "written", {8: "stats.hits", 16: "stats.misses"}),
    "c heap-objects": ("false", "elements", {0: "tally.count", 16: "tally.count"}),
    "c heap-array": ("false", "elements", {0: "slots[]", 8: "slots[]"}),
    "c heap-mutexes": ("false", "lock", {0: "account.mutex", 48: "account.mutex"}),
    "c stack": ("false", "written", {8: "stats.hits", 16: "stats.misses"}),
    "c processes": ("false", "written", {8: "stats.hits", 16: "stats.misses"}),
    "c aliased": ("false", "written", {8: "stats.hits", 16: "stats.misses"}),
    "c interleaved": ("false", "scattered", {}),
    "c counter": ("true", "shared-data", {0: "total"}),
    "c two-counters": ("true", "shared-data", {8: "stats.hits", 16: "stats.misses"}),
    "c crooked-mutex": ("true", "shared-lock", {48: "crooked.mutex"}),
    "clang heap-chain": ("false", "written", {8: "stats.hits", 16: "stats.misses"}),
    "split heap-chain": ("false", "written", {8: "stats.hits", 16: "stats.misses"}),
    "split heap-objects": ("false", "elements", {0: "tally.count", 16: "tally.count"}),
    "cc array": ("false", "elements", {0: "totals[0]", 8: "totals[1]"}),
    "cc class": ("false", "written", {8: "Queue.pushed_", 16: "Queue.popped_"}),
    "cc vector": ("false", "elements", {}),
    "cc sums": ("false", "elements", {}),
    "cc copies": ("true", "shared-data", {}),
    "rs static": ("false", "written", {0: "METER.reads", 8: "METER.writes"}),
    "rs arc": ("false", "written", {0: "Meter.reads", 8: "Meter.writes"}),
}
ADVICE = {"heap-mutexes": "Pad the objects of struct account", "sums": "the elements of sums[]",
          "copies": "by reference"}
CLEAN = ["padded", "adjacent", "read-only", "halves", "thread-local", "malloc", "forked", "phases",
         "spinning-phases"]


@pytest.fixture(scope="module")
def rust_program(session_dir):
    path = session_dir / "contended-rs"
    process.run(host.require_tool("rustc"), "-O", "-g", "--edition", "2021", "-o", path,
                PROGRAMS / "sharing/contended.rs", timeout=300)
    return path


@pytest.fixture
def contended(request, program):
    def build(language="c"):
        if language == "rs":
            return request.getfixturevalue("rust_program")
        if language == "split":
            return program("sharing/contended.c", "-O0", "-gsplit-dwarf")
        if language == "compressed":
            return program("sharing/contended.c", "-gz")
        if language == "clang":
            return program("sharing/contended.c", compiler=host.require_tool("clang"))
        return program(f"sharing/contended.{language}")
    return build


@pytest.fixture
def sharing(nobody, unprivileged_perf_events):
    return lambda *args: nobody.json("mem sharing", "--source", "decoded", *args)


def once_seen(measure, *args):
    """
    Samples can miss contention while a host runs both virtual CPUs on one core, which lasts for
    seconds. So a run that shows none is repeated. One that shows the wrong thing never is.
    """
    deadline = time.monotonic() + 90
    while time.monotonic() < deadline:
        result = measure(*args)
        if findings(result, "false-sharing") or findings(result, "true-sharing"):
            return result
    pytest.fail("no contention was found in 90 s of runs")


def fields(line):
    return {access["offset"]: access["field"] for access in line["accesses"]}


@pytest.mark.parametrize("case", CONTENDED)
def test_the_top_finding_is_the_right_line(sharing, contended, case):
    language, name = case.split()
    kind, pattern, expected = CONTENDED[case]
    result = once_seen(sharing, "--", contended(language), name)
    line, finding = result["sharing"][0], result["findings"][0]
    assert (line["kind"], line["pattern"]) == (kind, pattern)
    assert expected.items() <= fields(line).items()
    assert (finding["kind"], finding["address"]) == (f"{kind}-sharing", line["address"])
    assert ("Padding will not help" in finding["advice"]) == (kind == "true")
    assert ("rebuild every program" in finding["advice"]) == (name in ("processes", "aliased"))
    assert ("straddles" in finding["advice"]) == (name == "crooked-mutex") or name == "mutexes"
    assert ADVICE.get(name, "") in finding["advice"]
    assert "/contended." in finding["file"]
    assert "pthread" not in finding["summary"]


@pytest.mark.parametrize("case", CLEAN)
def test_a_clean_program_has_no_finding(sharing, program, case):
    result = sharing("--", program("sharing/clean.c"), case)
    assert result["memory"]["samples"] > 50
    assert result["findings"] == []


@pytest.mark.parametrize("command", ["xz -T2 -1 --block-size=200000 -c lines >packed",
                                     "sort --parallel=2 -S 100M -o sorted lines"])
def test_a_real_program_has_no_false_sharing(sharing, workdir, command):
    chance = random.Random(1)
    (workdir / "lines").write_text("".join(f"{chance.getrandbits(40)}\n" for _ in range(140000)))
    result = sharing("--", "sh", "-c", command)
    assert result["memory"]["accesses"] > 5
    assert "false-sharing" not in [finding["kind"] for finding in result["findings"]]


def test_diagnose_finds_a_lock_by_its_stacks(nobody, unprivileged_perf_events, contended):
    result = once_seen(nobody.json, "diagnose", "-g", "--", contended(), "heap-mutexes")
    assert findings(result, "false-sharing")[0]["symbol"] == "open_account"


def test_wider_lines_join_neighbours(sharing, program):
    result = once_seen(sharing, "--line-size", 128, "--", program("sharing/clean.c"), "adjacent")
    assert fields(result["sharing"][0]) == {0: "adjacent[0].count", 64: "adjacent[1].count"}


def test_a_recording_shows_the_line_and_its_fix(nobody, unprivileged_perf_events, contended):
    assert "Next: tacho mem sharing" in nobody(
        "mem", "record", "--source", "decoded", "--", contended(), "atomics").stderr
    source = (PROGRAMS / "sharing/contended.c").read_text().splitlines()
    accesses = nobody.json("mem sharing")["sharing"][0]["accesses"]
    assert [(each["symbol"], each["op"], each["size"], source[each["line"] - 1].strip())
            for each in accesses] == [("hit", "atomic", 8, "REPEAT of->hits++;"),
                                      ("miss", "atomic", 8, "REPEAT of->misses++;")]
    assert accesses[0]["tid"] != accesses[1]["tid"] and accesses[0]["pid"] == accesses[1]["pid"]
    text = nobody("mem", "sharing").stdout
    assert "." * 8 + "W" * 8 + "." * 48 in text and "." * 16 + "W" * 8 + "." * 40 in text
    assert "_Alignas(64)" in text and max(map(len, text.splitlines())) <= 80


def test_without_debug_information_only_symbols_name_data(sharing, program):
    bare = program("sharing/contended.c", "-g0")
    line = once_seen(sharing, "--", bare, "atomics")["sharing"][0]
    assert fields(line) == {8: "stats+8", 16: "stats+16"}
    line = once_seen(sharing, "--", bare, "heap")["sharing"][0]
    assert (line["kind"], line["object"], fields(line)) == ("false", None, {8: None, 16: None})


def test_it_works_where_perf_events_are_denied(sim, contended):
    """The tracer needs a CPU too, so on a busy machine a run may show too little overlap."""
    tacho = sim("skylake-sp", "debian")
    runs = (tacho.json("mem sharing", "--", contended(), "atomics") for _ in range(20))
    line = next(line for result in runs for line in result["sharing"])
    assert fields(line) == {8: "stats.hits", 16: "stats.misses"}


def test_time_is_never_shown_as_misses(nobody, unprivileged_perf_events, contended):
    result = nobody.json("mem misses", "--source", "decoded", "--", contended(), "counter")
    assert {row["kind"] for row in result["misses"] + result["miss_totals"]} == {"time"}
    top = result["misses"][0]
    assert (top["symbol"], top["field"]) == ("add_to_total", "total")
    assert "levels" not in result and result["findings"] == []


@pytest.mark.parametrize("args, message", [
    ([], "needs a second word"),
    (["shareing"], "mem sharing"),
    (["sharing", "--line-size", "100", "true"], "32, 64, 128 or 256"),
    (["sharing", "-i", "x", "true"], "-i cannot be combined"),
    (["misses", "--sort", "lines"], "did you mean line"),
    (["numa", "-F", "9", "-c", "9", "true"], "cannot be combined"),
])
def test_mistakes_are_usage_errors(tacho, args, message):
    assert message in tacho("mem", *args, status=2).stderr
