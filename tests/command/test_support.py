"""The fixtures must fail when they should, or every other test proves nothing."""

import os
import signal
import subprocess

import pytest

from support import process, terminal


def test_an_unexpected_status_fails():
    with pytest.raises(AssertionError, match="gave 3"):
        process.run("sh", "-c", "exit 3")


def test_a_sanitizer_report_fails_whatever_the_status(program, workdir):
    source = workdir / "overflow.c"
    source.write_text("int main(int argc, char **argv) { return 0x7fffffff + argc; }\n")
    with pytest.raises(AssertionError, match="signed integer overflow"):
        process.run(program(source, "-O0", "-fsanitize=undefined"), status=None)


def test_a_hang_times_out():
    with pytest.raises(subprocess.TimeoutExpired):
        process.run("sh", "-c", "sleep 1000 & sleep 1000", timeout=0.1)


def test_an_unprivileged_process_is_not_root_and_can_write(workdir):
    process.run("touch", "file", cwd=workdir, unprivileged=True)
    assert os.stat(workdir / "file").st_uid != 0


def test_a_terminal_has_its_size_and_delivers_ctrl_c():
    with terminal.start("sh", "-c", "stty size; exec sleep 1000", columns=70) as screen:
        screen.expect("24 70")
        screen.send("\x03")
        screen.finish(status=-signal.SIGINT)
