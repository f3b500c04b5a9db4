"""The fixtures must fail when they should, or every other test proves nothing."""

import os
import shutil
import signal
import subprocess
import sys

import pytest

from support import cmocka, process, terminal
from support.paths import ROOT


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


@pytest.mark.parametrize("stdout, status", [
    ("[  FAILED  ] a\n", 1),
    ("[ RUN      ] a\n", -signal.SIGSEGV),
    ("[       OK ] another\n", 0),
    ("[       OK ] a\n", 23),
])
def test_a_unit_case_fails_unless_it_and_its_program_end_well(stdout, status):
    with pytest.raises(AssertionError):
        cmocka.check_case(subprocess.CompletedProcess("unit", status, stdout, ""), "a")


@pytest.mark.parametrize("options, status, counts", [
    ([], 0, "1 0 2\n"),
    (["--require-shared"], 1, "1 1 1\n"),
])
def test_skips_are_counted_and_ci_forbids_those_of_shared(tmp_path, options, status, counts):
    shutil.copy(ROOT / "tests/conftest.py", tmp_path)
    (tmp_path / "test_three.py").write_text(
        "import pytest\n"
        "def test_passes(): pass\n"
        "def test_skips(): pytest.skip('no PMU')\n"
        "def test_reads_shared(shared): pytest.skip('no perf')\n"
    )
    process.run(sys.executable, "-m", "pytest", "--junit-xml=report", *options, status=status,
                cwd=tmp_path, env={"PYTHONPATH": ROOT / "tests", "PYTEST_ADDOPTS": None})
    assert process.run(ROOT / "scripts/count-results", tmp_path / "report").stdout == counts
