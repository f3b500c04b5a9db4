"""Sampling where perf events are denied, which a seccomp filter does here."""

import os
import platform
import shutil
import signal
from pathlib import Path

import pytest

from support import process
from support.command import Command
from support.ordeal import status_of
from support.process import wait_until
from support.recording import record, samples, share_in, share_under, summary
from support.results import notes

PRIVATE_GROUP = 54321


class Denied(Command):
    def __init__(self, wrapper, tacho):
        super().__init__(wrapper, tacho.cwd, unprivileged=True)
        self._tacho = tacho.path

    def __call__(self, *args, **options):
        return super().__call__(self._tacho, *args, **options)

    def start(self, *args, **options):
        return super().start(self._tacho, *args, **options)


@pytest.fixture
def denied(program, nobody):
    return Denied(program("without_perf.c"), nobody)


def cpu_ns(pid):
    return int(Path(f"/proc/{pid}/schedstat").read_text().split()[0])


def runs_on(pid):
    before = cpu_ns(pid)
    wait_until(lambda: cpu_ns(pid) > before + 20e6)


def command_of(recorder, name="burn"):
    assert recorder.stdout.readline() == "ready\n"
    children = Path(f"/proc/{recorder.pid}/task/{recorder.pid}/children").read_text().split()
    return next(int(pid) for pid in children if status_of(pid)["Name"] == [name])


def check_burns(found):
    """On a busy machine, threads are preempted as they read their clock, and are found there."""
    assert share_in(found, "burn") > 50
    assert share_under(found, "burn|clock_gettime|unknown") > 85


def test_threads_of_children_are_sampled(denied, perf, program):
    result = record(denied, "sh", "-c", f"{program('burn.c')} 150 2; exit 3", status=3)
    found = samples(perf)
    assert result["sampling"]["source"] == "ptrace"
    assert "Samples come from ptrace" in notes(result) and "seccomp" in notes(result)
    assert len({sample.tid for sample in found if sample.stack == ["burn"]}) == 2
    check_burns(found)
    assert 0.15 < sum(sample.period for sample in found) / 1e9 < 0.33


def test_stacks_are_taken(denied, perf, program):
    record(denied, "-g", program("stacks.c", "-fomit-frame-pointer"), "large", 100)
    assert share_under(samples(perf), "^_start;.*main;work;large;often") > 90


def test_it_attaches(denied, perf, program):
    if Path("/proc/sys/kernel/yama").exists():
        pytest.skip("Yama may forbid attaching")
    with process.start(program("burn.c"), 60000, unprivileged=True) as workload:
        workload.stdout.readline()
        record(denied, "-p", workload.pid, "--duration", 0.3)
        assert status_of(workload.pid)["TracerPid"] == ["0"]
    check_burns(samples(perf))


def test_children_that_are_left_out_add_no_cpu_time(denied, program):
    result = record(denied, "--no-inherit", "sh", "-c", f"{program('burn.c')} 300; :")
    assert (result["sampling"].get("cpu_seconds") or 0) < 0.15


def test_it_leaves_itself_out_of_its_own_shell(program, nobody):
    if Path("/proc/sys/kernel/yama").exists():
        pytest.skip("Yama may forbid attaching")
    script = '"$0" "$1" record --format json -F 4000 -p $$ --duration 0.3; exit $?'
    result = process.run("sh", "-c", script, program("without_perf.c"), nobody.path,
                         cwd=nobody.cwd, unprivileged=True)
    assert "could not be sampled" not in notes(summary(result.stderr))


def test_signals_and_system_calls_are_undisturbed(denied, program):
    result = denied("record", "--format", "json", "-F", 4000, program("undisturbed.c"))
    assert result.stdout == "lost signals 0, interrupted calls 0, short reads 0\n"
    assert summary(result.stderr)["sampling"]["samples"] > 10


def test_large_transfers_are_whole(denied, perf, program):
    result = denied("record", "--format", "json", "-g", "-F", 4000, program("transfers.c"), 150)
    assert result.stdout == "ready\nwrong blocks 0, all sent\n"
    assert "early" not in notes(summary(result.stderr))
    assert share_under(samples(perf), "^_start;") > 90


@pytest.mark.skipif(platform.machine() != "x86_64", reason="arm64 needs the C library's wrappers")
def test_transfers_of_a_static_program_are_whole(denied, program):
    result = denied("record", "-F", 4000, program("transfers.c", "-static"), 100)
    assert result.stdout == "ready\nwrong blocks 0, all sent\n"


@pytest.mark.parametrize("mode", ["coroutine", "cancel"])
def test_a_transfer_is_not_resumed_where_that_could_harm(denied, program, mode):
    result = denied("record", "--format", "json", "-F", 4000,
                    program("cut_calls.c", "-fexceptions"), mode)
    assert result.stdout == "unharmed\n"
    assert "not stopped again" in notes(summary(result.stderr))


def test_an_ignored_signal_ends_no_call_of_a_traced_command(denied, program):
    result = denied("stat", "--per-thread", program("cut_calls.c", "-fexceptions"), "child")
    assert result.stdout == "unharmed\n"


def test_a_timer_does_not_keep_a_long_read_from_ending(denied, program):
    result = denied("stat", "--per-thread", program("cut_calls.c", "-fexceptions"), "timer")
    assert result.stdout == "unharmed\n"


def test_a_transfer_outlives_a_killed_recorder(denied, program):
    with denied.start("record", "-F", 4000, program("transfers.c"), 60000) as recorder:
        pid = command_of(recorder, "transfers")
        runs_on(pid)
        recorder.kill()
        runs_on(pid)
        os.kill(pid, signal.SIGTERM)
        assert recorder.stdout.read() == "wrong blocks 0, all sent\n"


def test_job_control_and_fatal_signals_work(denied, program):
    with denied.start("record", "-F", 4000, program("burn.c"), 60000) as recorder:
        pid = command_of(recorder)
        for _ in range(3):
            os.kill(pid, signal.SIGSTOP)
            wait_until(lambda: status_of(pid)["State"] == ["T"])
            os.kill(pid, signal.SIGCONT)
            runs_on(pid)
        os.kill(pid, signal.SIGKILL)
        process.finish(recorder, status=128 + signal.SIGKILL)


def test_the_program_outlives_a_killed_recorder(denied, program):
    with denied.start("record", "-F", 4000, program("burn.c"), 60000) as recorder:
        pid = command_of(recorder)
        runs_on(pid)
        recorder.kill()
        recorder.wait()
        runs_on(pid)
        assert status_of(pid)["TracerPid"] == ["0"]


@pytest.mark.parametrize("args", [["-e", "page-faults"], ["-a"], ["-b"]])
def test_what_ptrace_cannot_do_gives_the_denial(denied, args):
    assert "seccomp" in denied("record", *args, "true", status=125).stderr


def test_waits_are_sampled_too(denied, perf, program):
    record(denied, "--off-cpu", program("waits.c"))
    assert 20 < share_under(samples(perf), "main;nap;usleep") < 45


def test_a_set_user_id_program_keeps_its_privileges(program, tacho):
    if os.geteuid() != 0:
        pytest.skip("only root can make one")
    os.chown(shutil.copy("/usr/bin/id", tacho.cwd), 0, PRIVATE_GROUP)
    (tacho.cwd / "id").chmod(0o4750)
    user = [program("without_perf.c"), "setpriv", "--reuid=65534", f"--regid={PRIVATE_GROUP}",
            "--clear-groups"]
    script = ["sh", "-c", "for i in $(seq 30); do ./id -u; done"]
    alone = process.run(*user, *script, cwd=tacho.cwd).stdout
    assert process.run(*user, tacho.path, "record", *script, cwd=tacho.cwd).stdout == alone
    per_thread = [*user, tacho.path, "stat", "--per-thread"]
    assert process.run(*per_thread, "./id", "-u", cwd=tacho.cwd).stdout == alone.split()[0] + "\n"
    if alone.startswith("0"):
        assert "without its privileges" in process.run(*per_thread, *script, cwd=tacho.cwd).stderr
