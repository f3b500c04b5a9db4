"""Hot code by its cause, the line that calls it, and findings that are one."""

import json
import os
import sys

import pytest

from support import process
from support.paths import ROOT
from support.results import by, findings, notes
from support.simulator import scripted

pytestmark = pytest.mark.usefixtures("perf_events")


def line_with(comment, source="habits.c"):
    lines = (ROOT / "tests/programs" / source).read_text().splitlines()
    return next(number for number, line in enumerate(lines, 1) if f"/* {comment} */" in line)


@pytest.fixture
def habits(program):
    return program("habits.c", "-lm")


def hot_code(tacho, *arguments):
    result = tacho.json("diagnose", *arguments)
    return result, findings(result, "hot-code")


def test_a_librarys_time_is_traced_to_the_lines_that_call_it(tacho, habits):
    _, (finding, *_) = hot_code(tacho, habits, "copy", 400)
    often, seldom = finding["callers"]
    assert (often["symbol"], often["line"]) == ("copy_often", line_with("the frequent copy"))
    assert (seldom["symbol"], seldom["line"]) == ("copy_seldom", line_with("the rare copy"))
    assert often["calls"] == "memcpy"
    assert often["percent"] == pytest.approx(80, abs=10)
    assert f"habits.c:{often['line']}" in finding["advice"]


def test_the_functions_of_an_allocator_are_one_finding(tacho, habits):
    result, (finding, *others) = hot_code(tacho, habits, "allocate", 300)
    assert {other["subject"] for other in others} <= {"allocate"}  # the loop has about 10%
    assert finding["subject"] == result["areas"][0]["name"] == "memory allocation"
    assert {(row["line"], row["calls"]) for row in finding["callers"]} == {
        (line_with("the release"), "free"), (line_with("the allocation"), "malloc")}
    assert sum(row["percent"] for row in result["areas"]) == pytest.approx(100)


def test_what_one_line_calls_is_one_finding(tacho, habits):
    result, (finding, *_) = hot_code(tacho, habits, "duplicate", 300)
    assert finding["callers"][0]["line"] == line_with("the duplicate")
    assert finding["percent"] > 0.85 * by(result["time"], "state")["user"]["percent"]


def test_system_calls_are_traced_to_their_line(tacho, habits):
    _, (finding, *_) = hot_code(tacho, habits, "trickle", 300)
    caller = finding["callers"][0]
    assert (finding["subject"], caller["line"]) == ("system calls", line_with("the small write"))


@pytest.mark.parametrize("way", ["unprivileged", "ptrace"])
def test_system_calls_cost_their_kernel_time_where_it_is_not_sampled(nobody, habits, program, way):
    denial = [program("without_perf.c")] * (way == "ptrace")
    done = process.run(*denial, nobody.path, "diagnose", "--format", "json", "-o", "-", habits,
                       "trickle", 400, unprivileged=True)
    result = json.loads(done.stdout)
    time = by(result["time"], "state")
    running = time["user"]["seconds"] + time["kernel"]["seconds"]
    assert by(result["areas"], "name")["system calls"]["seconds"] > time["kernel"]["seconds"] * 0.7
    assert sum(area["seconds"] for area in result["areas"]) == pytest.approx(running, rel=0.1)


def test_names_do_not_hide_the_users_code(tacho, program):
    disguised = program("disguised.cc")
    _, (finding, *_) = hot_code(tacho, disguised, "lambda")
    assert finding["callers"][0]["line"] == line_with("the copy in a lambda", "disguised.cc")
    _, (finding, *_) = hot_code(tacho, disguised, "namesake")
    assert finding["subject"] == "poll"


def test_a_library_that_is_linked_in_is_not_the_caller(tacho, program):
    _, (finding, *_) = hot_code(tacho, "--deep", program("habits.c", "-lm", "-static"),
                                "format", 300)
    assert finding["callers"][0]["line"] == line_with("the conversion")


def test_kernel_time_without_a_call_is_not_blamed_on_system_calls(tacho, built):
    result = tacho.json("diagnose", built("examples/fresh-memory"))
    if result["events"][0]["user_only"]:
        pytest.skip("the kernel cannot be sampled")
    assert "faults and interrupts" in [row["name"] for row in result["areas"][:2]]
    assert by(result["areas"], "name")["faults and interrupts"]["percent"] > 25


def test_the_printed_command_reaches_a_caller_that_one_run_cannot(tacho, habits, workdir):
    result, (finding, *_) = hot_code(tacho, habits, "format", 300)
    assert sum(row["percent"] for row in finding["callers"]) < 50
    assert [row["command"] for row in result["deeper"]] == [
        f"tacho diagnose --deep -- {habits} format 300"]
    result, (finding, *_) = hot_code(tacho, "--deep", "--", habits, "format", 300)
    assert finding["callers"][0]["line"] == line_with("the conversion")
    assert finding["callers"][0]["percent"] > 90
    assert [step["symbol"] for step in finding["path"]][:3] == ["main", "keep_up", "format"]
    assert result["deeper"] == [] and result["call_trees"]


def test_a_printed_command_keeps_the_users_words(tacho, habits, workdir):
    result, _ = hot_code(tacho, habits, "format", 200, "a b; touch 'x'", "$(touch y)")
    words = process.run("bash", "-c", f"printf '%s\\n' {result['deeper'][0]['command']}",
                        cwd=workdir).stdout.splitlines()
    assert words[-2:] == ["a b; touch 'x'", "$(touch y)"]


def test_a_hot_function_has_its_callers(tacho, built):
    _, (finding, *_) = hot_code(tacho, built("examples/hot-loop"))
    assert finding["callers"][0]["symbol"] == "check_often"
    assert finding["callers"][0]["percent"] == pytest.approx(100 * 100 / 110, abs=7)


def test_an_interpreter_is_one_finding(tacho):
    _, (finding, *_) = hot_code(tacho, sys.executable, "-Sc", "for i in range(6_000_000): pass")
    assert "python" in finding["subject"] and "cProfile" in finding["advice"]


def test_the_workers_that_a_server_has_already_are_sampled(tacho, program):
    with process.start("sh", "-c", f"{program('burn.c')} 5000; :") as server:
        server.stdout.readline()
        result = tacho.json("diagnose", "-p", server.pid, "--duration", 0.5)
    ran = sum(by(result["time"], "state")[state]["seconds"] for state in ("user", "kernel"))
    assert by(result["counters"], "event")["task-clock"]["value"] / 1000 > ran / 2 > 0
    assert "burn" in [row["symbol"] for row in result["profile"]]
    assert result["run"]["target"] == f"process {server.pid} (sh)"


def test_waits_for_many_files_are_one(tacho, workdir):
    (workdir / "pipes").mkdir()
    script = """
import os, select, signal
signal.signal(signal.SIGALRM, lambda *_: 1 / 0)
for i in range(8):
    os.mkfifo(f"pipes/{i}")
    pipe = os.open(f"pipes/{i}", os.O_RDWR)
    signal.setitimer(signal.ITIMER_REAL, 0.1)
    try: os.read(pipe, 1)
    except ZeroDivisionError: pass
"""
    wait = tacho.json("diagnose", sys.executable, "-Sc", script)["waits"][0]
    assert (wait["call"], wait["object"]) == ("read", f"{workdir}/pipes/*")
    assert wait["objects"] >= 6 and wait["seconds"] == pytest.approx(0.8, abs=0.25)


def test_many_threads_of_one_name_are_one_line(tacho, program):
    text = tacho("diagnose", program("burn.c"), 60, 9).stderr
    assert len([line for line in text.splitlines() if line.startswith("  burn ")]) == 1


def test_a_stall_and_its_cpi_are_one_finding(sim, program):
    result, _ = hot_code(sim("zen4", pmus={"ibs_op": None}), program("burn.c"), 200)
    stall, = findings(result, "topdown")
    assert [other["kind"] for other in stall["related"]] == ["high-cpi"]
    assert not findings(result, "high-cpi")
    assert result["deeper"][0]["command"].startswith("tacho diagnose --deep -- ")


def test_deep_follows_a_stall_to_its_line(sim, program, workdir):
    workload = program("culprit.c", "-no-pie")
    script = scripted(workload, innocent={"accesses": [{"weight": 4}]},
                      culprit={"accesses": [{"weight": 300}]})
    (workdir / "input").write_text("x\n")
    with open(workdir / "input") as given:
        result = sim("neoverse-v2", functions=script).json(
            "diagnose", "--deep", "sh", "-c", f"cat >>seen; exec {workload} 250", stdin=given)
    stall = next(row for finding in result["findings"]
                 for row in [finding, *finding.get("related", [])] if row["kind"] == "topdown")
    assert (stall["symbol"], os.path.basename(stall["file"])) == ("culprit", "culprit.c")
    assert stall["lines"][0]["line"] == stall["line"] and result["located"]["precise"]
    runs = (workdir / "seen").read_text().splitlines()
    assert len(runs) >= 3 and set(runs) == {"x"}


def test_deep_follows_the_workers_of_a_server(sim, program):
    with process.start("sh", "-c", f"{program('burn.c')} 20000; :") as server:
        server.stdout.readline()
        result = sim("zen4").json("diagnose", "--deep", "-p", server.pid, "--duration", 0.3)
    stall = next(row for finding in result["findings"]
                 for row in [finding, *finding.get("related", [])] if row["kind"] == "topdown")
    assert stall["lines"][0]["symbol"] == "burn"


def test_deep_says_why_it_did_not_run_again(sim, program):
    result = sim("zen4").json("diagnose", "--deep", "sh", "-c", f"{program('burn.c')} 300; exit 3",
                              status=3)
    assert "further runs" in notes(result)
