import pytest

from support.ordeal import Ordeal


@pytest.fixture
def ordeal(tacho, program):
    return Ordeal(tacho, program)
