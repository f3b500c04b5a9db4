"""The unit tests, on arm64."""

import pytest

from support import cmocka


@pytest.fixture(scope="module")
def boot(guest):
    names = dict.fromkeys(name for name, _ in cmocka.CASES)
    return guest.boot(
        {name: name for name in names},
        files=[guest.built(f"tests/unit/{name}") for name in names],
        icount=False,
    )


@pytest.mark.parametrize("name, case", cmocka.CASES)
def test_unit(boot, name, case):
    cmocka.check_case(boot.step(name, status=None), case)
