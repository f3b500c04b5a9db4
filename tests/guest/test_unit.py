"""The unit tests, on arm64. Those on the simulator compare times, which emulation distorts."""

import pytest

from support import cmocka

CASES = [(name, case) for name, case in cmocka.CASES if name not in cmocka.SIMULATED]


@pytest.fixture(scope="module")
def boot(guest):
    names = dict.fromkeys(name for name, _ in CASES)
    return guest.boot(
        {name: name for name in names},
        files=[guest.built(f"tests/unit/{name}") for name in names],
        icount=False,
    )


@pytest.mark.parametrize("name, case", CASES)
def test_unit(boot, name, case):
    cmocka.check_case(boot.step(name, status=None), case)
