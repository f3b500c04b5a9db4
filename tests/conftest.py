"""The fixtures that tests share. docs/testing.md shows them in use."""

import contextlib
import functools
import os
import shutil
import signal
import tempfile
from pathlib import Path

import pytest

from support import host
from support.browser import Browser
from support.command import Command, Tacho
from support.compiler import compile_program
from support.guest import Guest
from support.paths import BUILD, SHARED
from support.simulator import Simulated

# A shell's background jobs and nohup's start with these ignored, and so would workloads.
signal.signal(signal.SIGINT, signal.default_int_handler)
signal.signal(signal.SIGQUIT, signal.SIG_DFL)
signal.signal(signal.SIGHUP, signal.SIG_DFL)


def pytest_addoption(parser):
    parser.addoption("--require-shared", action="store_true",
                     help="fail a test that reads ../shared if it skips, for whatever reason")


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item):
    report = (yield).get_result()
    if report.skipped and "shared" in item.fixturenames and item.config.option.require_shared:
        report.outcome = "failed"
        report.longrepr = f"--require-shared forbids this skip: {report.longrepr}"


@contextlib.contextmanager
def public_directory():
    """Unlike the checkout and pytest's tmp_path, it is open to the user `nobody`."""
    with tempfile.TemporaryDirectory(prefix="tacho-test-") as name:
        os.chmod(name, 0o1777)
        yield Path(name).resolve()


@pytest.fixture(scope="session")
def session_dir():
    os.umask(0o022)
    with public_directory() as directory:
        yield directory


@pytest.fixture
def workdir():
    """An empty directory: the working directory of tacho, nobody, sim and perf."""
    with public_directory() as directory:
        yield directory


@pytest.fixture(scope="session")
def built(session_dir):
    """built("examples/hot-loop"): a file of the build, copied to where all may run it."""
    @functools.cache
    def publish(name):
        copy = session_dir / name
        copy.parent.mkdir(parents=True, exist_ok=True)
        return Path(shutil.copy(BUILD / name, copy))
    return publish


@pytest.fixture(scope="session")
def program(session_dir):
    """program("spin.c", "-O0"): the path of a program of tests/programs, built with -O2 -g."""
    return functools.partial(compile_program, session_dir)


@pytest.fixture
def tacho(built, workdir):
    return Tacho(built("tacho"), workdir)


@pytest.fixture
def nobody(built, workdir):
    """tacho without privileges: as `nobody` if the tests run as root, else as their user."""
    return Tacho(built("tacho"), workdir, unprivileged=True)


@pytest.fixture
def sim(workdir, tmp_path):
    """sim("zen4", "debian", sysctl={"nmi_watchdog": 0}): tacho-sim; see docs/simulator.md."""
    host.require_event("task-clock:u")
    return functools.partial(Simulated, workdir, tmp_path)


@pytest.fixture
def perf_events():
    """Skips the test where perf events are denied to the user of the tests."""
    host.require_event("task-clock:u")


@pytest.fixture
def unprivileged_perf_events():
    """Skips the test where perf events are denied to the user of `nobody`."""
    host.require_event("task-clock:u", unprivileged=True)


@pytest.fixture
def whole_machine():
    """Skips the test where its user may not count whole CPUs, which a simulated -a needs too."""
    host.require_whole_machine()


@pytest.fixture
def perf(workdir):
    """The oracle. To count or record with it, ask for perf_events too."""
    env = {"HOME": workdir, "PERF_CONFIG_NOSYSTEM": 1}
    return Command(host.require_tool("perf"), workdir, env=env)


@pytest.fixture(scope="session")
def browser():
    with Browser() as chromium:
        yield chromium


@pytest.fixture
def visit(browser):
    """visit(path or URL): a Playwright page. A console error or outside request fails the test."""
    yield browser.visit
    assert browser.close_pages() == []


@pytest.fixture(scope="session")
def guest(session_dir):
    """The arm64 machine, with an up-to-date cross build. Let a module's tests share one boot."""
    return Guest(session_dir)


@pytest.fixture(scope="session")
def shared():
    """../shared, whose data/ holds third-party recordings and tables."""
    if not SHARED.is_dir():
        pytest.skip("../shared, the third-party test data, is not beside the checkout")
    return SHARED
