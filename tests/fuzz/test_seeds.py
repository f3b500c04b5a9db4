"""Each fuzz target, on its seeds."""

import pytest

from support import process, seeds
from support.paths import BUILD


@pytest.mark.parametrize("name", seeds.TARGETS)
def test_the_seeds_pass(name, tmp_path):
    paths = seeds.write(name, tmp_path)
    replayed = process.run(BUILD / f"tests/fuzz/fuzz-{name}", *paths).stdout.splitlines()
    assert paths and str(paths[-1]) in replayed
