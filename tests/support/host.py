"""What this machine allows, learnt from perf so that tacho is not its own witness."""

import functools
import shutil

import pytest

from support import process


def require_tool(name):
    return shutil.which(name) or pytest.skip(f"{name} is not installed")


@functools.cache
def refusal(event, unprivileged):
    """Why perf cannot count `event`, or None if it can."""
    result = process.run(
        require_tool("perf"), "stat", "-x,", "-e", event, "true",
        status=None, unprivileged=unprivileged, cwd="/",
    )
    if result.returncode == 0 and "<not " not in result.stderr:
        return None
    return " ".join(result.stderr.split())[:120]


def require_event(event, *, unprivileged=False):
    """Skips the test unless `event` can be counted: "cycles:u" asks for a PMU."""
    if reason := refusal(event, unprivileged):
        pytest.skip(f"{event} cannot be counted here: {reason}")


@functools.cache
def may_count_cpus():
    return not process.run(require_tool("perf"), "stat", "-a", "-e", "cpu-clock", "true",
                           status=None, cwd="/").returncode


def require_whole_machine():
    if not may_count_cpus():
        pytest.skip("this user may not count whole CPUs")
