"""The views of tacho report, on an invented profile whose sums are known."""

import csv
import gzip
import io
import random
import re
from collections import Counter
from pathlib import Path

import pytest

from support import host, process
from support.perf_data import BRANCHES, CALLCHAIN, INHERIT, RAW, READ, SOFTWARE
from support.toy_profile import NAMES, PID, Toy, at, toy

STACKS = {"main;parse;leaf": 50, "main;walk;walk;walk;leaf": 20, "main;walk;walk": 10,
          "main;parse": 15, "main": 5}
PPROF_SCHEMA = Path("/usr/share/gocode/src/github.com/google/pprof/proto/profile.proto")


@pytest.fixture
def made(workdir):
    return toy(workdir, STACKS)


def report(tacho, *args):
    return tacho.json("report", "--symfs", ".", *args)


def column(result, key, by="symbol"):
    return {row[by]: row[key] for row in result["profile"]}


def folded(tacho, *args):
    lines = tacho("report", "--format", "folded", *args).stdout.splitlines()
    return {stack: int(count) for stack, count in (line.rsplit(" ", 1) for line in lines)}


def test_self_and_total_count_a_recursion_once(tacho, made):
    result = report(tacho)
    assert list(column(result, "percent").items()) == [
        ("leaf", 70), ("parse", 15), ("walk", 10), ("main", 5)]
    assert column(result, "total_percent") == {"main": 100, "leaf": 70, "parse": 65, "walk": 30}
    assert result["events"][0]["whole_stacks_percent"] == 100


def test_children_ranks_by_total_and_no_children_drops_mere_callers(tacho, workdir):
    toy(workdir, {"main;parse;leaf": 3, "main;idle": 2})
    assert list(column(report(tacho, "--children"), "samples"))[::3] == ["main", "idle"]
    assert column(report(tacho, "--no-children"), "samples") == {"leaf": 3, "idle": 2}


def test_random_stacks_add_up_in_every_form(tacho, workdir):
    chance = random.Random(2)
    stacks = Counter(";".join(chance.choices(NAMES[:5], k=chance.randint(1, 7)))
                     for _ in range(1500))
    toy(workdir, stacks)
    tacho("report", "--symfs", ".", "--format", "json", "-o", "stored.json")
    expected = {f"app;{stack}": count for stack, count in stacks.items()}
    assert folded(tacho, "--symfs", ".") == folded(tacho, "-i", "stored.json") == expected
    assert column(report(tacho), "total_samples") == {
        name: sum(count for stack, count in stacks.items() if name in stack.split(";"))
        for name in NAMES[:5]}
    assert tacho("report", "-i", "stored.json").stdout == tacho("report", "--symfs", ".").stdout


def test_the_stored_tree_is_as_the_manual_says(tacho, made):
    tree = report(tacho)["call_trees"][0]
    names = [frame.get("symbol", frame.get("comm")) for frame in tree["frames"]]
    stack, found = [], {}
    for entry in tree["stacks"].split(","):
        kept, *frames, samples, period = map(int, entry.split())
        stack[kept:] = [names[frame] for frame in frames]
        found[";".join(stack[1:])] = samples
        assert period == 1000 * samples
    assert found == STACKS


def test_callers_and_callees(tacho, made):
    result = report(tacho, "--callers", "leaf", "--callees", "walk")
    assert [(row["depth"], row["symbol"], row["samples"]) for row in result["callers"]] == [
        (0, "leaf", 70), (1, "parse", 50), (2, "main", 50),
        (1, "walk", 20), (2, "walk", 20), (3, "walk", 20), (4, "main", 20)]
    assert [(row["depth"], row["symbol"], row["samples"]) for row in result["callees"]] == [
        (0, "walk", 30), (1, "walk", 30), (2, "walk", 20), (3, "leaf", 20)]
    assert "parse" in tacho("report", "--symfs", ".", "--callers", "prase", status=125).stderr
    own = report(tacho, "-g", "callee")["callers"]
    assert [row["samples"] for row in own if row["depth"] == 0] == [70, 15, 10, 5]


def test_text_shows_the_table_and_the_tree(tacho, made):
    text = tacho("report", "--symfs", ".", "--stdio").stdout
    assert re.search(r"15\.0% +65\.0% +15 +\[JIT\] +parse", text)
    assert "65.0%  ├ parse\n  50.0%  │ leaf\n  30.0%  └ walk\n" in text
    assert "Call tree" not in tacho("report", "--symfs", ".", "-g", "none").stdout


@pytest.mark.parametrize("args, percents", [
    (["--comms", "worker,other"], {"walk": 30}),
    (["--comms", "worker", "--percentage", "relative"], {"walk": 100}),
    (["--tid", PID], {"leaf": 70}),
    (["--pid", PID, "--symbols", "walk"], {"walk": 30}),
    (["--dsos", "libc.so.6"], {}),
    (["--cpu", "1"], {"walk": 100}),
    (["--time", "2.000007,"], {"walk": 100}),
    (["--time", ",2.0000001 2.000009,3"], {"leaf": 50, "walk": 50}),
    (["--time", "50%/1"], {"leaf": 100}),
    (["--time", "50%-100%"], {"leaf": 40, "walk": 60}),
    (["--percent-limit", "50"], {"leaf": 70}),
])
def test_filters(tacho, workdir, args, percents):
    made = Toy(workdir)
    made.event("cycles")
    made.start()
    made.name(8, "worker", PID)
    for i in range(10):
        made.run("walk" if i > 6 else "leaf", tid=PID + (i > 6), cpu=i > 6,
                 time=2 * 10**9 + i * 1000)
    made.save()
    assert column(report(tacho, *args), "percent") == percents


def test_the_heading_says_how_much_a_filter_keeps(tacho, made):
    def text(*args):
        return tacho("report", "--symfs", ".", *args).stdout

    assert "filters" not in text()
    assert "keep 70 samples (70.0%). Shares are of everything." in text("--symbols", "leaf")
    assert "keep 15 samples (15.0%). Shares are of what is kept." in text(
        "--comms", "app", "--symbols", "parse", "--percentage", "relative")


def test_events_of_one_name_have_one_heading(tacho, workdir):
    made = Toy(workdir)
    made.event("cycles")
    made.event("cycles", config=1)
    made.start()
    made.run("leaf", 10)
    made.run("walk", 20, event=2)
    for _ in range(10):
        made.sample(PID, 0x1000, event=2)
    made.save()
    assert "cycles: 40 samples, 40.0 k events, 75.0% named" in tacho(
        "report", "--symfs", ".").stdout


@pytest.mark.parametrize("args, status, message", [
    (["--sort", "symbl"], 2, "symbol"),
    (["--time", "5,2"], 2, "not a range"),
    (["--time", "10%/11"], 2, "not a range"),
    (["--symfs", "nowhere"], 2, "nowhere"),
    (["--call-graph=sideways"], 2, "caller"),
    (["-e", "cycle"], 125, "cycles"),
    (["-b"], 125, "no branches"),
    (["other.data"], 2, "-i"),
])
def test_mistakes_are_named(tacho, made, args, status, message):
    assert message in tacho("report", *args, status=status).stderr


@pytest.mark.parametrize("flags, threads", [(0, [PID]), (INHERIT, [PID, 8])])
def test_a_group_gives_cpi_and_miss_rates_for_each_function(tacho, workdir, flags, threads):
    made = Toy(workdir)
    made.event("cycles", READ, flags=flags)
    for config, name in [(1, "instructions"), (2, "cache-references"), (3, "cache-misses")]:
        made.event(name, READ, config=config, flags=flags)
    made.start()
    totals = {tid: Counter() for tid in threads}
    steps = [("leaf", (1000, 2000, 100, 1)), ("walk", (1000, 250, 100, 40))] * 10
    for name, step in [*steps, ("idle", (9, 9, 9, 9))]:
        for tid in threads:
            totals[tid].update(dict(enumerate(step, 1)))
            made.run(name, tid=tid, counts=totals[tid])
    made.save()
    rows = {row["symbol"]: (row["cpi"], row["cache_miss_percent"], row["cache_mpki"])
            for row in report(tacho, "-s", "sym")["profile"] if row["event"] == "cycles"}
    assert rows == {"leaf": (0.5, 1, 0.5), "walk": (4, 40, 160), "idle": (None, None, None)}
    assert re.search(r"4\.00 +40\.00 .*walk", tacho("report", "--symfs", ".").stdout)


def test_off_cpu_time_says_what_was_waited_on(tacho, workdir):
    made = Toy(workdir)
    made.event("offcpu-time", CALLCHAIN | RAW, kind=SOFTWARE, config=10)
    made.start()
    made.run("main;idle", 3, period=10**8, raw="futex queue_lock")
    made.run("main;idle", 1, period=7 * 10**8, raw="read /tmp/x")
    made.save()
    assert column(report(tacho, "-s", "wait"), "percent", "wait") == {
        "read /tmp/x": 70, "futex queue_lock": 30}
    assert folded(tacho, "--symfs", ".")["app;main;idle;[read /tmp/x]"] == 7 * 10**8
    assert re.search(r"700 ms .*idle +read /tmp/x", tacho("report", "--symfs", ".").stdout)


def test_branches_are_counted_and_can_be_a_stack(tacho, workdir):
    made = Toy(workdir)
    made.event("cycles", CALLCHAIN | BRANCHES, branch_type=1 << 11)
    made.start()
    for flags in (1, 2, 2, 2):
        made.run("leaf", branches=[(at("walk"), at("leaf"), flags), (at("main"), at("walk"), 2)])
    made.save()
    assert folded(tacho, "--symfs", ".") == {"app;main;walk;leaf": 4}
    assert [(row["from_symbol"], row["to_symbol"], row["count"], row["mispredicted_percent"])
            for row in report(tacho, "-b")["branches"]] == [
        ("walk", "leaf", 4, 25), ("main", "walk", 4, 0)]


def test_a_hostile_name_stays_text(tacho, workdir):
    toy(workdir, {NAMES[-1]: 1})
    assert folded(tacho, "--symfs", ".") == {"app;=evil:?[2J": 1}
    for command in ("report", "script"):
        assert "\x1b" not in tacho(command, "--symfs", ".").stdout
    table = csv.DictReader(io.StringIO(tacho("report", "--symfs", ".", "--format", "csv").stdout))
    assert [row["symbol"] for row in table if row["table"] == "profile"] == ["'=evil;\\x1b[2J"]


def test_protoc_reads_the_pprof_profile_by_pprofs_own_schema(tacho, made):
    if not PPROF_SCHEMA.exists():
        pytest.skip("pprof's profile.proto is not installed")
    tacho("report", "--symfs", ".", "--format", "pprof", "-o", "out.pb.gz")
    packed = gzip.decompress((tacho.cwd / "out.pb.gz").read_bytes())
    text = process.run(host.require_tool("protoc"), "--decode", "perftools.profiles.Profile",
                       "-I", PPROF_SCHEMA.parent, PPROF_SCHEMA,
                       input=packed.decode(errors="surrogateescape")).stdout

    def messages(kind, *keys):
        return [[[int(number) for number in re.findall(rf"\b{key}: (\d+)", body)] for key in keys]
                for body in re.findall(rf"^{kind} {{(.*?)^}}", text, re.M | re.S)]

    strings = re.findall(r'^string_table: "(.*)"', text, re.M)
    functions = {key: strings[name] for (key,), (name,) in messages("function", "id", "name")}
    places = {key: functions[to] for (key,), (to,) in messages("location", "id", "function_id")}
    assert [strings[name] for (name,), in messages("period_type", "type")] == ["cycles"]
    assert "\nperiod: 1000\n" in text
    assert [strings[name] for (name,), in messages("sample_type", "type")] == ["samples", "cycles"]
    assert {";".join(places[key] for key in reversed(stack)): values
            for stack, values in messages("sample", "location_id", "value")} == {
        stack: [count, 1000 * count] for stack, count in STACKS.items()}
