"""`tacho stat` on this machine's own kernel."""

import json
import os
import re
import resource
import signal
import statistics

import pytest

from support import host, process
from support.counts import counter, metric, rows, value
from support.results import notes
from support.simulator import symbols

pytestmark = pytest.mark.usefixtures("perf_events")
CPUS = os.sysconf("SC_NPROCESSORS_ONLN")
TOUCH = ["--", "touch", "ran"]


@pytest.fixture
def faults(program):
    return program("fault_threads.c", "-pthread")


def test_the_default_events_are_perfs(tacho):
    result = tacho.json("stat", "true")
    assert [row["event"] for row in result["counters"]][:8] == [
        "task-clock", "context-switches", "cpu-migrations", "page-faults",
        "cycles", "instructions", "branches", "branch-misses"]
    assert counter(result, "task-clock")["unit"] == "msec"
    assert metric(result, "cpus-used") == pytest.approx(
        value(result, "task-clock") / 1000 / result["run"]["elapsed_seconds"])


def test_page_faults_agree_with_perf(tacho, perf, faults):
    theirs = perf("stat", "-x,", "-e", "page-faults:u", faults, 4, 200).stderr.split(",")[0]
    ours = value(tacho.json("stat", "-e", "page-faults:u", faults, 4, 200), "page-faults:u")
    assert ours > 2000 and ours == pytest.approx(int(theirs), abs=20)


def test_the_commands_output_and_status_are_its_own(tacho):
    ran = tacho("stat", "sh", "-c", "echo hello; exit 7", status=7)
    assert ran.stdout == "hello\n" and "exit status 7" in ran.stderr
    assert max(map(len, ran.stderr.splitlines())) <= 80


@pytest.mark.parametrize("words, status, message", [
    (["--per-thraed"], 2, "did you mean --per-thread"),
    (["-e", "instrucions"], 2, "did you mean instructions"),
    (["-e", "cycles:x"], 2, "unknown modifier 'x'"),
    (["-e", "{cycles,cs"], 2, "a closing '}'"),
    (["-e", "nopmu/event=1/"], 2, "no PMU called 'nopmu'"),
    (["-e", "mem:here"], 2, "is not a breakpoint"),
    (["-A"], 2, "only with -a"),
    (["-a", "-A", "--per-core"], 2, "one way only"),
    (["-r", "2", "-I", "10"], 2, "cannot be combined"),
    (["-x,", "--format", "json"], 2, "choose one"),
    (["--log-fd", "9"], 2, "open for writing"),
    (["-n", "-d"], 2, "counts nothing"),
    (["-I", "soon"], 2, "is not a time"),
    (["-i", "file"], 2, "output options only"),
    (["-e", "cs,faults,cs", "-G", "a,b"], 2, "2 cgroups for 3 events"),
    (["-p", "2147483647"], 125, "there is no process"),
    (["-G", "no-such-cgroup"], 125, "cgroup"),
    (["-o", "missing/out"], 125, "missing/out"),
])
def test_a_mistake_is_named_before_the_workload_starts(tacho, workdir, words, status, message):
    ran = tacho("stat", *words, *TOUCH, status=status)
    assert message in ran.stderr and ran.stderr.count("tacho:") == 1
    assert not (workdir / "ran").exists()


def test_a_program_that_cannot_run_gets_a_shells_status(tacho, workdir):
    (workdir / "old").write_text("kept")
    assert "not found" in tacho("stat", "-o", "old", "no-such-program", status=127).stderr
    assert "Counters" not in tacho("stat", "./old", status=126).stderr
    assert (workdir / "old").read_text() == "kept"


def test_a_breakpoint_counts_stores(tacho, program):
    loop = program("counted_loop.c", "-no-pie")
    event = f"mem:{symbols(loop)['watched'].start:#x}/8:w:u"
    host.require_event(event.replace("/8", ""))
    assert value(tacho.json("stat", "-e", event, loop, 1), event) == 100


def test_each_thread_gets_its_own_faults_however_it_moves(nobody, unprivileged_perf_events, faults):
    result = nobody.json("stat", "--per-thread", "-e", "task-clock,faults", "--",
                         "sh", "-c", f"{faults} 8 100; true")
    for number in range(1, 9):
        row = counter(result, "faults", comm=f"worker-{number}")
        assert 0 <= row["value"] - 100 * number < 30
    assert len({row["tid"] for row in result["counters"]}) == 10


def test_threads_that_still_run_are_reported_and_let_go(tacho, faults):
    result = tacho.json("stat", "--per-thread", "-e", "faults", "--duration", "0.5",
                        faults, 2, 1, 60000)
    assert [row["comm"] for row in result["counters"]] == ["fault_threads", "worker-1", "worker-2"]


def test_counting_threads_leaves_signals_and_job_control_alone(tacho):
    script = ("trap 'echo caught' USR1; kill -USR1 $$; sleep 30 & kill -STOP $!; kill -CONT $!; "
              "kill $!; wait $!; exit $?")
    assert tacho("stat", "--per-thread", "sh", "-c", script, status=143).stdout == "caught\n"


def test_a_command_outlives_a_killed_tacho(tacho):
    script = "echo ready; read line; /bin/echo $line"
    with tacho.start("stat", "--per-thread", "sh", "-c", script, stdin=-1) as child:
        child.stdout.readline()
        child.kill()
        assert process.finish(child, input="alive\n", status=-signal.SIGKILL).stdout == "alive\n"


def test_a_count_covers_the_threads_unless_told_not_to(tacho, faults):
    assert value(tacho.json("stat", "-e", "faults", faults, 4, 200), "faults") > 2000
    assert value(tacho.json("stat", "-e", "faults", "--no-inherit", faults, 4, 200), "faults") < 200


def test_intervals_add_up_and_come_without_a_total(tacho, faults):
    result = tacho.json("stat", "-I", "20", "-e", "faults", faults, 2, 500, 60)
    times = [row["time"] for row in result["counters"]]
    assert len(times) > 1 and times == sorted(set(times))
    assert 1500 <= sum(row["value"] for row in result["counters"]) < 1700


def test_intervals_are_written_as_they_end_and_ctrl_c_ends_them(tacho):
    with tacho.start("stat", "-I", "20", "-x,", "-e", "task-clock", "-p", os.getpid()) as child:
        assert child.stderr.readline().split(",")[3].startswith("task-clock")
        child.send_signal(signal.SIGINT)
        process.finish(child)


def test_a_delay_leaves_the_start_out(tacho):
    late = tacho.json("stat", "-D", "60000", "-e", "faults", "true")
    assert counter(late, "faults")["quality"] == "not-counted" and "delay" in notes(late)
    result = tacho.json("stat", "-D", "500", "-e", "faults,duration_time", "sleep", "0.8")
    assert value(result, "faults") < 30
    assert value(result, "duration_time") / 1e9 <= result["run"]["elapsed_seconds"] - 0.5


def test_repeats_give_the_mean_and_its_standard_error(tacho, faults):
    script = f"echo >>runs; exec {faults} 1 $((2000 * $(wc -l <runs)))"
    result = tacho.json("stat", "-r", "3", "-e", "faults", "sh", "-c", script)
    row = counter(result, "faults")
    assert result["run"]["repeats"] == 3 and 4000 < row["value"] < 4600
    error = statistics.stdev([2000, 4000, 6000]) / 3 ** 0.5
    assert row["spread_percent"] == pytest.approx(100 * error / row["value"], rel=0.03)


def test_unprivileged_context_switches_are_true_and_never_0(nobody, unprivileged_perf_events):
    sleeper = "import time\nfor _ in range(200): time.sleep(0.0002)"
    result = nobody.json("stat", "/usr/bin/python3", "-Sc", sleeper)
    assert 200 <= value(result, "context-switches") < 1000


def test_unprivileged_migrations_are_true_or_absent(nobody, unprivileged_perf_events, faults):
    result = nobody.json("stat", faults, 4, 10)
    moved = value(result, "cpu-migrations")
    assert "cpu-migrations" in notes(result) if moved is None else moved >= 6 or CPUS == 1


def test_unprivileged_migrations_of_lasting_threads_are_estimated(
        nobody, unprivileged_perf_events):
    hopper = ("import os, threading, time\ncpus = sorted(os.sched_getaffinity(0))\n"
              "def hop():\n"
              "    for i in range(200): os.sched_setaffinity(0, [cpus[i % len(cpus)]]);"
              " time.sleep(1e-4)\n"
              "    time.sleep(0.3)\n"
              "threading.Thread(target=hop).start()")
    row = counter(nobody.json("stat", "/usr/bin/python3", "-Sc", hopper), "cpu-migrations")
    assert row["value"] >= 199 or len(os.sched_getaffinity(0)) == 1
    assert row["quality"] == ("estimated" if row.get("source") else "measured")


def test_rusage_is_not_exact_without_the_orphans(nobody, unprivileged_perf_events, program):
    result = nobody.json("stat", "-e", "task-clock,user_time",
                         "sh", "-c", f"({program('burn.c')} 100 &) | cat")
    assert counter(result, "user_time")["quality"] == "estimated"


def test_repeating_for_ever_reports_on_ctrl_c(tacho, workdir):
    with tacho.start("stat", "-r", "0", "-n", "--format", "json", "-o", "out", "echo") as child:
        for _ in range(5):
            child.stdout.readline()
        child.send_signal(signal.SIGINT)
        child.stdout.read()
        process.finish(child, status=None)
    result = json.loads((workdir / "out").read_text())
    assert result["run"]["repeats"] >= 4
    assert [row["event"] for row in result["counters"]] == ["duration_time"]


def test_a_run_that_is_cut_short_is_in_none_of_the_means(tacho, workdir):
    script = ("test -e ran && echo && exec sleep 60; touch ran\n"
              "exec /usr/bin/python3 -Sc 'import time\nwhile time.process_time() < 0.4: pass'")
    with tacho.start("stat", "-r", "2", "-n", "--format", "json", "-o", "out",
                     "sh", "-c", script) as child:
        child.stdout.readline()
        child.send_signal(signal.SIGINT)
        process.finish(child, status=None)
    run = json.loads((workdir / "out").read_text())["run"]
    assert run["user_seconds"] + run["system_seconds"] >= 0.39
    assert run["elapsed_seconds"] >= 0.39


def test_without_perf_events_the_kernels_accounts_stand_in(tacho, program, faults):
    ran = process.run(program("without_perf.c"), tacho.path, "stat", "--format", "json", "-o", "-",
                      faults, 2, 500)
    result = json.loads(ran.stdout)
    assert 1500 <= value(result, "page-faults") < 1700
    assert counter(result, "task-clock")["source"] == "rusage"
    assert value(result, "cycles") is None and "seccomp" in notes(result)


def test_attaching_survives_threads_that_come_and_go(tacho):
    churn = ("import threading, time\nprint(flush=True)\n"
             "while True: threading.Thread(target=time.sleep, args=[0.004]).start();"
             " time.sleep(0.001)")
    with process.start("/usr/bin/python3", "-Sc", churn) as child:
        child.stdout.readline()
        for split in [[], ["--per-thread"]] * 6:
            result = tacho.json("stat", "-p", child.pid, "--duration", "0.03", *split)
            assert {row["quality"] for row in rows(result, event="task-clock")} == {"measured"}


def test_a_sleeping_process_has_a_true_0(tacho):
    with process.start("cat", stdin=-1) as child:
        print(file=child.stdin, flush=True)
        child.stdout.readline()
        result = tacho.json("stat", "-p", child.pid, "--duration", "0.02", "-e", "faults")
    assert (value(result, "faults"), counter(result, "faults")["quality"]) == (0, "measured")


def test_too_few_descriptors_says_how_many_are_needed(tacho, workdir):
    def limit():
        resource.setrlimit(resource.RLIMIT_NOFILE, (64, 64))

    ran = tacho("stat", "-e", ",".join(["cs"] * 100), *TOUCH, preexec_fn=limit, status=125)
    assert re.search(r"need 1[34]\d file descriptors, and the limit is 64", ran.stderr)
    assert not (workdir / "ran").exists()


def test_whole_cpus_are_watched_and_not_used(tacho, whole_machine):
    result = tacho.json("stat", "-a", "-A", "-e", "cpu-clock", "--duration", "0.05")
    assert len({row["cpu"] for row in result["counters"]}) == CPUS
    assert {row["name"] for row in result["metrics"]} == {"cpus-watched"}


@pytest.mark.parametrize("words", [
    [], ["-r", "2"], ["-I", "1000"], ["-a", "-A"], ["-a", "--per-core"], ["-a", "--per-socket"],
    ["-a", "--per-node"], ["-a", "--per-die", "-I", "1000"], ["--per-thread", "-t", os.getpid()],
], ids=lambda words: " ".join(word for word in words if isinstance(word, str)))
def test_scripts_find_perfs_fields(tacho, perf, whole_machine, words):
    def first_line(tool, layout):
        # With -I, perf prints nothing for a command that ends before it first looks.
        command = ["sleep", "0.3"] if "-I" in words else ["true"]
        return tool("stat", layout, "-e", "cpu-clock", *words, *command).stderr.splitlines()[0]

    def shape(field):
        return "number" if field.strip(" .%0123456789") in ("", "<not counted>") else field

    ours, theirs = (first_line(tool, "-x;").split(";") for tool in (tacho, perf))
    assert len(ours) == len(theirs)
    assert list(map(shape, ours[:-1])) == list(map(shape, theirs[:-1]))
    ours, theirs = (json.loads(first_line(tool, "-j")) for tool in (tacho, perf))
    assert {key: type(theirs[key]) for key in theirs}.items() <= {
        key: type(ours[key]) for key in ours}.items()


@pytest.mark.parametrize("words", [["-r", "2"], ["-A"], ["--per-core"]], ids=" ".join)
def test_scripts_find_perfs_lines_in_order(tacho, perf, whole_machine, words):
    def layout(tool):
        lines = tool("stat", "-x;", "-a", "-e", "cs,software/config=99/,faults", *words, "true")
        return [[field.strip(".%0123456789") for field in line.split(";")[:-2]]
                for line in lines.stderr.splitlines()]

    assert layout(tacho) == layout(perf)


def test_events_without_a_target_are_for_the_whole_machine(tacho, whole_machine):
    result = tacho.json("stat", "-e", "cs:b", "--duration", "0.01")
    assert result["run"]["target"] == "all CPUs"


def test_the_report_goes_to_a_descriptor(tacho):
    ran = process.run("sh", "-c", '"$0" stat --log-fd 3 -x, -e duration_time true 3>&1', tacho.path)
    count, _, event, running_ns = ran.stdout.split(",")[:4]
    assert (event, running_ns, ran.stderr) == ("duration_time", count, "")


def test_long_units_keep_the_names_in_line(tacho, workdir):
    (workdir / "counts").write_text("1.50,Joules,power/energy-pkg/,9,100.00,,\n7,,cs,9,100.00,,\n")
    energy, switches = tacho("stat", "-i", "counts").stdout.splitlines()[-2:]
    assert energy.index("power/") == switches.index("cs")


def test_append_keeps_the_runs_apart(tacho):
    for _ in range(2):
        tacho("stat", "-x,", "-e", "faults,cs", "-o", "counts", "--append", "true")
    assert [row["run"] for row in tacho.json("stat", "-i", "counts")["counters"]] == [1, 1, 2, 2]


def test_a_threads_name_stays_text(tacho, workdir):
    (workdir / "=a,\x1b[2J\n").symlink_to("/bin/true")
    words = ["--per-thread", "-e", "faults:u", "./=a,\x1b[2J\n"]
    assert tacho("stat", "-x,", *words).stderr.startswith("'=a__[2J_-")
    assert "\x1b" not in tacho("stat", *words).stderr


def test_a_stored_result_looks_the_same(tacho):
    tacho("stat", "--format", "json", "-o", "stored", "-e", "faults:u", "true")
    count = value(tacho.json("stat", "-i", "stored"), "faults:u")
    assert f" {count:,}      faults:u" in tacho("stat", "-i", "stored").stdout


def test_a_terminal_shows_that_counting_goes_on(tacho):
    with tacho.terminal("stat", "-p", os.getpid()) as screen:
        screen.expect("Ctrl-C reports")
        screen.send("\x03")
        screen.expect("task-clock")
        screen.finish()


def test_a_statically_linked_command_loads_few_libraries(tacho):
    """Each one slows every start: a new one belongs in command_packages, in meson.build."""
    dynamic = process.run("readelf", "-d", tacho.path).stdout
    needed = set(re.findall(r"NEEDED.*\[(?:lib)?([A-Za-z]+)", dynamic))
    if "dw" in needed:
        pytest.skip("it was built without static libraries")
    assert needed <= {"c", "m", "ld", "Zydis", "asan", "ubsan"}


def test_a_note_calls_an_estimate_from_procfs_that(nobody, unprivileged_perf_events):
    result = nobody.json("stat", "-e", "cpu-migrations", "sh", "-c", "sleep 0.1; :")
    summaries = " ".join(note["summary"] for note in result["notes"])
    estimated = result["counters"][0]["quality"] == "estimated"
    assert ("Estimated from the kernel's accounts: cpu-migrations" in summaries) == estimated
    assert "some cores or threads" not in summaries
