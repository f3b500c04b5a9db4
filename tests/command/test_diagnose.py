"""Verdicts and findings. The machine may be busy, and then a program that computes is starved."""

import os
import resource
import signal
import socket
import sys

import pytest

from support import host, process
from support.paths import ROOT
from support.results import by, findings, notes, verdict

PYTHON = sys.executable


@pytest.fixture(params=["tacho", "nobody"])
def anyone(request):
    return request.getfixturevalue(request.param)


def seconds(result, *states):
    return sum(by(result["time"], "state")[state]["seconds"] for state in states)


def expect(result, kind):
    """`kind`, unless the kernel's own count of time in the run queue is the larger share."""
    if verdict(result) == "cpu-starved" != kind:
        rivals = {
            "cpu-bound": ("user", "kernel"), "io-bound": ("disk", "network", "pipe"),
            "lock-bound": ("lock",), "sleeping": ("sleep",),
        }
        assert seconds(result, *rivals[kind]) == max(seconds(result, *r) for r in rivals.values())
        assert seconds(result, "cpu-wait") > seconds(result, *rivals[kind]) - 0.05
    else:
        assert verdict(result) == kind, result["time"]


def line_of(example, text):
    lines = (ROOT / "examples" / example).read_text().splitlines()
    return next(number for number, line in enumerate(lines, 1) if text in line)


@pytest.fixture
def disk(workdir):
    if process.run("stat", "-f", "-c", "%T", workdir).stdout.strip() in ("tmpfs", "ramfs"):
        pytest.skip("the temporary directory is not on a disk")


def test_the_loop_of_two_callers_is_on_top(anyone, built, unprivileged_perf_events):
    result = anyone.json("diagnose", built("examples/hot-loop"))
    expect(result, "cpu-bound")
    hot = findings(result, "hot-code")[0]
    assert (hot["symbol"], os.path.basename(hot["file"])) == ("checksum", "hot-loop.c")
    assert hot["line"] == line_of("hot-loop.c", "% modulus")
    assert result["lines"][0]["line"] == hot["line"]


def test_programs_that_compute(anyone, workdir):
    (workdir / "a.cc").write_text("#include <map>\nstd::map<int, int> m{{1, 2}};\n")
    for command in (
        [host.require_tool("xz"), "-c", "-1", PYTHON],
        [host.require_tool("g++"), "-O2", "-c", "a.cc"],
        [PYTHON, "-c", "for i in range(5_000_000): pass"],
    ):
        process.run(*command, cwd=workdir)  # so that its files are in memory
        (workdir / "a.o").unlink(missing_ok=True)
        expect(anyone.json("diagnose", "--", *command), "cpu-bound")


def test_synced_writes_are_io_bound(anyone, disk, workdir):
    result = anyone.json("diagnose", "dd", "if=/dev/zero", "of=out", "bs=4k", "count=1000",
                         "oflag=dsync")
    expect(result, "io-bound")
    wait = result["waits"][0]
    assert (wait["state"], wait["call"], wait["object"]) == ("disk", "write", f"{workdir}/out")


def test_sleep_is_sleeping_and_has_no_other_problem(anyone):
    result = anyone.json("diagnose", "sleep", "0.5")
    assert [finding["kind"] for finding in result["findings"]] == ["sleeping"]
    assert seconds(result, "sleep") == pytest.approx(0.5, abs=0.1)


def test_a_convoy_is_lock_bound(anyone, built):
    result = anyone.json("diagnose", built("examples/lock-convoy"))
    assert verdict(result) == "lock-bound"
    wait = result["waits"][0]
    assert (wait["object"].split(".")[0], wait["symbol"]) == ("total_lock", "work")
    assert wait["line"] == line_of("lock-convoy.c", "total += compute") - 1
    assert result["findings"][0]["line"] == wait["line"]
    main = next(row for row in result["threads"] if row["tid"] and row["tid"] == row["pid"])
    assert main["idle_seconds"] > 0.5 * result["run"]["elapsed_seconds"]


def test_a_brief_lock_is_not_mistaken_for_too_few_cpus(tacho, program, perf_events):
    result = tacho.json("diagnose", program("convoy.c"), 6, 2000, 0, 0.5)
    assert verdict(result) == "lock-bound"


def test_threads_that_seldom_lock_are_not_lock_bound(tacho, program):
    result = tacho.json("diagnose", program("convoy.c"), 2, 10, 200000, 0.3)
    expect(result, "cpu-bound")


def test_more_threads_than_cpus_starve(tacho, program):
    cpu = min(os.sched_getaffinity(0))
    result = tacho.json("diagnose", "taskset", "-c", cpu, program("burn.c"), 100, 4)
    assert verdict(result) == "cpu-starved"
    assert "may use 1" in result["findings"][0]["summary"]


SCRIPTS = {
    "lock-bound": """
import threading, time
lock = threading.Lock()
def work():
    for _ in range(20):
        with lock: time.sleep(0.005)
        time.sleep(0.001)
threads = [threading.Thread(target=work) for _ in range(6)]
for thread in threads: thread.start()
""",
    "sleeping": "import asyncio; asyncio.run(asyncio.sleep(0.7))",
    "io-bound": """
import socket
server = socket.create_server(("127.0.0.1", 0))
server.settimeout(0.7)
try: server.accept()
except TimeoutError: pass
""",
    "cpu-bound": """
from concurrent.futures import ThreadPoolExecutor
with ThreadPoolExecutor(6) as pool:
    list(pool.map(sum, [range(1000)] * 60))
    for _ in range(100): pool.submit(sum, range(200000)).result()
""",
}


@pytest.mark.parametrize("kind", SCRIPTS)
def test_python_waits(tacho, kind):
    expect(tacho.json("diagnose", PYTHON, "-c", SCRIPTS[kind]), kind)


PING_PONG = """
import os, socket, sys
server = socket.create_server(("127.0.0.1", 0))
print(server.getsockname()[1], flush=True)
if sys.argv[1] == "tcp":
    ends = socket.create_connection(server.getsockname()), server.accept()[0]
else:
    ends = socket.socketpair()
child = os.fork() == 0
if child: ends[1].send(b".")
for turn in range(15):
    ends[child].recv(1)
    sum(range(500000))
    ends[child].send(b".")
if not child: os.wait()
"""


@pytest.mark.parametrize("family", ["tcp", "unix"])
def test_a_program_that_talks_to_itself_is_not_io_bound(anyone, family):
    result = anyone.json("diagnose", PYTHON, "-Sc", PING_PONG, family)
    assert seconds(result, "network") < 0.4 * seconds(result, "user", "kernel", "cpu-wait")
    expect(result, "cpu-bound")


def test_a_wait_for_the_network_names_the_service(tacho):
    with socket.create_server(("127.0.0.1", 0)) as server:
        port = server.getsockname()[1]
        result = tacho.json("diagnose", "bash", "-c", f"read -t 0.3 </dev/tcp/127.0.0.1/{port}; :")
    assert (result["waits"][0]["state"], result["waits"][0]["object"]) == (
        "network", f"127.0.0.1:{port}")


def test_a_child_whose_parent_has_exited_is_followed(anyone, program, unprivileged_perf_events):
    result = anyone.json("diagnose", "sh", "-c", f"({program('burn.c')} 200 &) | cat")
    expect(result, "cpu-bound")
    assert seconds(result, "user", "kernel") > 0.15


def test_children_that_outlive_the_command_are_named(tacho, workdir, perf_events):
    result = tacho.json("diagnose", "sh", "-c", "sleep 60 >/dev/null 2>&1 & echo $! >pid")
    pid = int((workdir / "pid").read_text())
    os.kill(pid, signal.SIGKILL)
    assert f"tacho diagnose -p {pid}" in notes(result)


def test_cpu_time_agrees_with_the_kernels_even_for_brief_children(tacho, program):
    script = f"{program('burn.c')} 100 2; for i in $(seq 100); do /bin/true; done; times"
    done = tacho("diagnose", "--format", "json", "-o", "r.json", "bash", "-c", script)
    told = sum(float(word[2:-1]) for word in done.stdout.split()[1:])
    result = tacho.json("diagnose", "-i", "r.json")
    assert seconds(result, "user", "kernel") == pytest.approx(told, abs=0.03)
    assert [row["comm"] for row in result["threads"]].count("burn") == 2


def test_page_faults_are_found_with_their_line(anyone, built, unprivileged_perf_events):
    result = anyone.json("diagnose", built("examples/fresh-memory"))
    finding, = findings(result, "page-faults")
    assert finding["line"] == line_of("fresh-memory.c", "buffer[at] =")
    assert finding["quality"] == "estimated"
    faults = by(result["counters"], "event")["page-faults"]["value"]
    assert faults == pytest.approx(1000 * 2**20 / resource.getpagesize(), rel=0.02)
    fixed = anyone.json("diagnose", built("examples/fresh-memory-fixed"))
    assert not findings(fixed, "page-faults")


def test_context_switches_are_counted_without_privilege(nobody, built):
    result = nobody.json("diagnose", built("examples/polling"))
    assert verdict(result) == "sleeping"
    assert by(result["counters"], "event")["context-switches"]["value"] >= 50


def test_attaching_leaves_the_process_running(tacho, program):
    with process.start(program("burn.c"), 60000) as child:
        child.stdout.readline()
        result = tacho.json("diagnose", "-p", child.pid, "--duration", 0.3)
        assert child.poll() is None
    expect(result, "cpu-bound")
    assert result["threads"][0]["working_seconds"] == pytest.approx(
        result["run"]["elapsed_seconds"], abs=0.06)


def test_another_users_process_gets_the_split_and_the_reason(nobody):
    if os.geteuid() != 0:
        pytest.skip("it takes root to be two users")
    with process.start("sleep", "60") as child:
        result = nobody.json("diagnose", "-p", child.pid, "--duration", 0.3)
    assert result["threads"][0]["tid"] == child.pid
    assert "another user" in notes(result)
    assert not result.get("profile")


@pytest.mark.parametrize("name", ["column-walk", "hot-loop", "synced-writes", "spinning-threads"])
def test_a_twin_gives_the_same_answer(built, workdir, name):
    slow, fixed = (process.run(built(f"examples/{name}{suffix}"), cwd=workdir).stdout
                   for suffix in ("", "-fixed"))
    assert slow == fixed != ""


def test_a_pmu_adds_cpi_and_the_top_down_verdict(sim, program):
    result = sim("sapphire-rapids").json("diagnose", program("burn.c"), 200)
    assert by(result["metrics"], "name")["cpi"]["value"] > 0
    level_1 = [node for node in result["topdown"] if node["level"] == 1]
    assert sum(node["percent"] for node in level_1) == pytest.approx(100, abs=1)
    assert "Memory" in findings(result, "topdown")[0]["summary"]
    assert findings(result, "hot-code")[0]["symbol"] == "burn"
