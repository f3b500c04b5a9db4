"""The unit tests, on arm64."""

import pytest

from support import cmocka
from support.paths import MACHINES


@pytest.fixture(scope="module")
def boot(guest):
    names = dict.fromkeys(name for name, _ in cmocka.CASES)
    return guest.boot(
        {name: f"TACHO_SIM_MACHINES=machines {name}" for name in names},
        files=[MACHINES, *(guest.built(f"tests/unit/{name}") for name in names)],
        icount=False,
    )


@pytest.mark.parametrize("name, case", cmocka.CASES)
def test_unit(boot, name, case):
    cmocka.check_case(boot.step(name, status=None), case)
