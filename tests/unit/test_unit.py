"""The unit tests, on this machine."""

import functools

import pytest

from support import cmocka, process
from support.paths import BUILD


@functools.cache
def run(name, directory):
    return process.run(BUILD / "tests/unit" / name, cwd=directory, status=None)


@pytest.mark.parametrize("name, case", cmocka.CASES)
def test_unit(session_dir, name, case):
    cmocka.check_case(run(name, session_dir), case)
