"""What every command that runs a program owes to it and to its user."""

import os
import signal
import sys

import pytest

from support import process

COUNT_SIGNALS = """
import signal, sys
signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT, signal.SIGUSR1])
print("ready", flush=True)
count = int(signal.sigwait([signal.SIGINT, signal.SIGUSR1]) > 0)
while signal.sigtimedwait([signal.SIGINT, signal.SIGUSR1], 0.3):
    count += 1
sys.exit(40 + count)
"""


@pytest.fixture(params=["diagnose", "stat", "record"])
def command(request, perf_events):
    return request.param


def test_streams_and_status_are_the_programs(tacho, command):
    done = tacho(command, "sh", "-c", "cat; echo oops >&2; exit 7", input="a\nb", status=7)
    assert done.stdout == "a\nb"
    assert done.stderr.startswith("oops\n")
    tacho(command, "sh", "-c", "kill -TERM $$", status=128 + signal.SIGTERM)


def test_the_program_inherits_nothing_of_tachos(tacho, command):
    probe = ["sh", "-c", "ls /proc/self/fd; grep -E '^Sig(Blk|Ign)' /proc/self/status; ulimit -n"]
    assert tacho(command, *probe).stdout == process.run(*probe).stdout


@pytest.mark.parametrize("send", [os.kill, os.killpg])
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGUSR1])
def test_a_signal_arrives_once(tacho, send, number):
    with tacho.start("diagnose", sys.executable, "-c", COUNT_SIGNALS) as child:
        child.stdout.readline()
        send(child.pid, number)
        assert "Verdict" in process.finish(child, status=41).stderr


def test_ctrl_c_reports(tacho):
    with tacho.terminal("diagnose", "sleep", "60") as screen:
        screen.expect("diagnosing")
        screen.send("\x03")
        output = screen.finish(128 + signal.SIGINT)
    assert "interrupted" in output and "sleeping" in output


def test_a_duration_ends_the_program(tacho, command):
    tacho(command, "--duration", "0.1", "sleep", "600")


def test_mistakes_are_reported_before_the_program_starts(tacho, command, workdir):
    (workdir / "plain").touch()
    with process.start("true") as dead:
        dead.wait()
    for words, status, message in [
        (["--duratoin", "1", "touch", "ran"], 2, "did you mean --duration?"),
        (["--format", "jsno", "touch", "ran"], 2, "did you mean json?"),
        (["--duration", "soon", "touch", "ran"], 2, "soon"),
        (["-o", "missing/out", "touch", "ran"], 125, "missing/out"),
        (["-p", dead.pid, "touch", "ran"], 125, str(dead.pid)),
        (["no-such-program"], 127, "command not found"),
        (["./plain"], 126, "Permission denied"),
        ([], 2, "nothing to measure"),
    ]:
        stderr = tacho(command, *words, status=status).stderr
        assert message in stderr and len(stderr.splitlines()) <= 2
    assert os.listdir(workdir) == ["plain"]


def test_a_failed_run_keeps_the_old_output(tacho, command, workdir):
    (workdir / "out").write_text("precious")
    tacho(command, "-o", "out", "no-such-program", status=127)
    assert (workdir / "out").read_text() == "precious"
