import functools

import pytest

from support.symbolizer import symbolize as run_symbolizer


@pytest.fixture
def symbolize(built):
    return functools.partial(run_symbolizer, built("tests/symbol/symbolize"))


@pytest.fixture
def plain(program):
    return program("symbols/plain.c")
