"""tacho record, with perf as the reader of its files."""

import mmap
import os
import re
import resource
import shutil
import signal
import time
from pathlib import Path

import pytest

from support import process
from support.recording import record, samples, share_in, summary
from support.results import notes

pytestmark = pytest.mark.usefixtures("perf_events")


@pytest.fixture(params=["tacho", "nobody"])
def user(request):
    if request.param == "nobody":
        request.getfixturevalue("unprivileged_perf_events")
    return request.getfixturevalue(request.param)


@pytest.fixture
def burn(program):
    return program("burn.c")


def limit(kind, value):
    return lambda: resource.setrlimit(kind, (value, value))


def wait_for_size(path, size):
    deadline = time.monotonic() + 60
    while not path.exists() or path.stat().st_size < size:
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_perf_finds_the_samples_that_the_summary_counts(user, perf, burn):
    text = user("record", burn, 60, 2).stderr
    count = int(re.search(r"Wrote perf\.data: ([\d,]+) samples", text)[1].replace(",", ""))
    found = samples(perf)
    assert len(found) == count > 200
    assert len({sample.tid for sample in found}) == 2
    assert share_in(found, "burn") > 85
    assert max(map(len, text.splitlines())) <= 80


def test_it_attaches_to_every_thread(user, nobody, perf, burn):
    with process.start(burn, 60000, 2, unprivileged=user is nobody) as workload:
        workload.stdout.readline()
        result = record(user, "-p", workload.pid, "--duration", 0.25)
        assert workload.poll() is None
    found = samples(perf)
    assert len(found) == result["sampling"]["samples"]
    assert len({sample.tid for sample in found}) == 2
    assert share_in(found, "burn") > 85


@pytest.mark.parametrize("stacks", ["-g", "--call-graph=fp", "--call-graph=dwarf"])
def test_a_user_gets_the_stacks_of_an_event_in_user_space(sim, burn, stacks):
    """The kernel's call chains are denied to that user even so."""
    run = sim("skylake-sp", "unprivileged")("record", stacks, "-e", "cycles:u", burn, 30)
    assert "ptrace" not in run.stderr and "timer" not in run.stderr
    assert re.search(r"Wrote perf\.data: [1-9]", run.stderr)


def test_a_fixed_period_counts_every_event(tacho, perf):
    tacho("record", "-e", "page-faults:u", "-c", 1, "-e", "major-faults",
          "dd", "if=/dev/zero", "of=/dev/null", "count=1")
    counted = perf("stat", "-x,", "-e", "page-faults:u", "dd", "if=/dev/zero", "of=/dev/null",
                   "count=1", "status=none").stderr
    faults = [sample for sample in samples(perf) if sample.event == "page-faults:u"]
    assert len(faults) == pytest.approx(int(counted.split(",")[0]), abs=10)


def test_the_command_keeps_its_input_output_and_status(tacho):
    result = tacho("record", "-q", "sh", "-c", "cat; exit 7", input="text", status=7)
    assert (result.stdout, result.stderr) == ("text", "")


@pytest.mark.parametrize("args, status, message", [
    (["--frq", "9"], 2, "--freq"),
    (["-e", "page-fault"], 2, "page-faults"),
    (["-F", "0"], 2, "0"),
    (["-F", "9", "-c", "9"], 2, "cannot be combined"),
    (["-o", "missing/perf.data"], 125, "cannot write missing/perf.data"),
    (["-o", "."], 125, "not a regular file"),
    (["-p", "4194303"], 125, "no process 4194303"),
    (["no-such-program"], 127, "command not found"),
])
def test_a_failure_runs_nothing_and_keeps_the_earlier_recording(tacho, args, status, message):
    (tacho.cwd / "perf.data").write_text("earlier")
    assert message in tacho("record", *args, "touch", "ran", status=status).stderr
    assert os.listdir(tacho.cwd) == ["perf.data"]
    assert (tacho.cwd / "perf.data").read_text() == "earlier"


def test_an_earlier_recording_becomes_old(tacho):
    (tacho.cwd / "perf.data").write_text("earlier")
    assert record(tacho, "true")["file"]["previous"] == "perf.data.old"
    assert (tacho.cwd / "perf.data.old").read_text() == "earlier"
    assert (tacho.cwd / "perf.data").stat().st_mode & 0o077 == 0


def test_ctrl_c_ends_the_recording_well(tacho, perf, burn):
    with tacho.start("record", "--format", "json", burn, 60000) as recorder:
        wait_for_size(tacho.cwd / "perf.data", 8000)
        os.killpg(recorder.pid, signal.SIGINT)
        result = summary(process.finish(recorder, status=130).stderr)
    assert len(samples(perf)) == result["sampling"]["samples"] > 0


def test_a_process_whose_first_thread_has_ended_has_its_maps(tacho, perf_events):
    script = ("import ctypes, threading\n"
              "threading.Thread(target=lambda: any(0 for _ in iter(int, 1))).start()\n"
              "ctypes.CDLL(None).pthread_exit(0)")
    with process.start("/usr/bin/python3", "-Sc", script) as workload:
        deadline = time.monotonic() + process.TIMEOUT
        while "zombie" not in Path(f"/proc/{workload.pid}/status").read_text():
            assert time.monotonic() < deadline
            time.sleep(0.01)
        record(tacho, "-p", workload.pid, "-e", "cpu-clock:u", "--duration", 0.5)
    rows = tacho.json("report", "--sort", "dso")["profile"]
    assert rows[0]["dso"].startswith("python3")


def test_a_killed_recorder_leaves_its_samples(tacho, perf, burn):
    with tacho.start("record", burn, 60000) as recorder:
        wait_for_size(tacho.cwd / "perf.data", 12000)
        recorder.kill()
    assert share_in(samples(perf), "burn") > 70
    assert "unfinished" in notes(tacho.json("report", "--sort", "comm"))


def test_a_full_disk_keeps_the_samples_and_the_command(tacho, perf, burn):
    result = tacho("record", "sh", "-c", f"{burn} 600; echo done", status=125,
                   preexec_fn=limit(resource.RLIMIT_FSIZE, 40000))
    kept = re.search(r"keeps its first ([\d,]+) samples", result.stderr)[1].replace(",", "")
    assert result.stdout.endswith("done\n")
    assert len(samples(perf)) == int(kept) > 0
    assert "unfinished" in notes(tacho.json("report", "--sort", "comm"))
    record(tacho, "true")
    assert "unfinished" not in notes(tacho.json("report", "--sort", "comm"))


def test_a_disk_that_fills_at_the_last_write_leaves_an_unfinished_file(tacho, burn):
    """Samples are flushed at the start, and then not again before so short a run has ended."""
    record(tacho, "true")
    room = (tacho.cwd / "perf.data").stat().st_size + 1000
    tacho("record", "-F", 10000, burn, 30, status=125,
          preexec_fn=limit(resource.RLIMIT_FSIZE, room))
    assert "unfinished" in notes(tacho.json("report", "--sort", "comm"))


def test_a_binary_replaced_while_recording_keeps_its_own_build_id(tacho, perf, burn):
    shutil.copy(burn, tacho.cwd / "app")
    tacho("record", "sh", "-c", "./app 20; rm app; cp /bin/true app")
    assert f"{perf('buildid-list', '-i', burn).stdout.strip()} {tacho.cwd}/app" in perf(
        "buildid-list").stdout


def test_a_timer_in_place_of_cycles_is_named(sim):
    result = record(sim("vm-no-pmu"), "-e", "cycles", "true")
    assert result["sampling"]["event"] == "cpu-clock"
    assert "in place of cycles" in notes(result) and "PMU" in notes(result)


def test_the_missing_kernel_share_is_stated(sim):
    result = record(sim("vm-no-pmu", "unprivileged"), "dd", "if=/dev/urandom", "of=/dev/null",
                    "bs=1M", "count=40")
    assert result["sampling"]["missing_kernel_percent"] > 80
    assert "Kernel code was not sampled" in notes(result)


def test_short_processes_show_as_missing_time(tacho):
    result = record(tacho, "-e", "cpu-clock", "-F", 400, "sh", "-c",
                    "for i in $(seq 700); do /bin/true; done")
    assert result["sampling"]["sampled_percent"] < 70
    assert "The samples stand for only" in notes(result)


def test_too_few_descriptors_are_counted(tacho, burn):
    with process.start("/usr/bin/python3", "-c", "import threading as t\n"
                       "for _ in range(40): t.Thread(target=t.Event().wait).start()\n"
                       "print(flush=True)") as workload:
        workload.stdout.readline()
        text = tacho("record", "-p", workload.pid, status=125,
                     preexec_fn=limit(resource.RLIMIT_NOFILE, 32)).stderr
    assert max(map(int, re.findall(r"\d+", text.replace(",", "")))) >= 41 * os.cpu_count()


def test_rings_shrink_to_the_lock_limit(nobody, unprivileged_perf_events, perf, burn):
    """The outer recorder takes the user's allowance, which leaves the inner one its own limit."""
    if int(Path("/proc/sys/kernel/perf_event_mlock_kb").read_text()) > 516:
        pytest.skip("every user may lock more than two recorders need")
    allowance = 520 * 1024 * os.cpu_count()
    result = summary(nobody("record", "-qo", "outer.data", "prlimit", f"--memlock={allowance // 4}",
                            nobody.path, "record", "--format", "json", burn, 20).stderr)
    assert "buffer for samples was cut" in notes(result)
    assert len(samples(perf)) > 0


def test_it_attaches_while_threads_come_and_go(tacho):
    with process.start("/usr/bin/python3", "-c", "import threading\nprint(flush=True)\n"
                       "while True: threading.Thread().start()") as workload:
        workload.stdout.readline()
        for _ in range(6):
            record(tacho, "-p", workload.pid, "--duration", 0.01)


@pytest.fixture
def mount():
    """Words that run a command with tracefs."""
    if os.access("/sys/kernel/tracing/events/sched", os.R_OK):
        return []
    mount = ["unshare", "-m", "sh", "-ec", 'mount -t tracefs nodev /sys/kernel/tracing; "$@"', "sh"]
    if process.run(*mount, "test", "-d", "/sys/kernel/tracing/events/sched",
                   status=None).returncode:
        pytest.skip("tracefs cannot be mounted in a namespace of the test's own")
    return mount


@pytest.mark.parametrize("through_pipe", [False, True])
def test_script_decodes_tracepoints_as_perf_does(tacho, perf, mount, through_pipe):
    recorder = (["sh", "-c", '"$@" >perf.data', "sh", perf.path, "record", "-o", "-"]
                if through_pipe else [tacho.path, "record"])
    process.run(*mount, *recorder, "--no-bpf-event", "-e", "sched:sched_process_exec,kmem:kmalloc",
                "/bin/true", cwd=tacho.cwd)
    ours, theirs = (re.findall(r"filename=.*|bytes_req=\d+ bytes_alloc=\d+", tool("script").stdout)
                    for tool in (tacho, perf))
    assert ours == theirs
    assert any(text.startswith("filename=/bin/true pid=") for text in ours)


def test_perf_can_take_a_part_of_the_time(tacho, perf, program, perf_events):
    tacho("record", program("burn.c"), 100)
    first, second, whole = (len(perf("script", "-F", "time", *part).stdout.splitlines())
                            for part in (["--time", "50%/1"], ["--time", "50%/2"], []))
    assert first > 0 and second > 0 and first + second == pytest.approx(whole, abs=1)


def test_perf_reads_its_tracepoints(tacho, perf, mount):
    process.run(*mount, tacho.path, "record", "-e", "sched:sched_process_e*", "sh", "-c",
                "/bin/true; exit", cwd=tacho.cwd)
    assert "sched:sched_process_exec: filename=/bin/true" in perf("script").stdout


@pytest.mark.parametrize("size, ring", [("3", 4 * mmap.PAGESIZE), ("1m", 1 << 20),
                                        ("300K", 512 << 10)])
def test_the_buffers_size_can_be_chosen(tacho, perf_events, size, ring):
    result = tacho("record", "-N", "-m", size, "sh", "-c", "grep perf_event /proc/$PPID/maps")
    start, end = result.stdout.split()[0].split("-")
    assert int(end, 16) - int(start, 16) == ring + mmap.PAGESIZE
    assert "was cut" not in result.stderr


@pytest.mark.parametrize("args", [["0"], ["-1"], ["2G"], ["8MB"], ["64K", "-g"]])
def test_an_impossible_buffer_is_refused(tacho, args):
    assert "-m" in tacho("record", "-m", *args, "true", status=2).stderr
