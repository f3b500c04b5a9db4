"""The cmocka programs of tests/unit, with each of their cases as a test of its own."""

import re

import pytest

from support import process
from support.paths import ROOT

UNIT = ROOT / "tests/unit"

# Read from the sources, so that a file which meson.build forgot fails instead of vanishing.
CASES = [
    (f"{source.parent.name}_{source.stem}", case)
    for source in sorted(UNIT.glob("*/*.c"))
    for case in re.findall(r"\bcmocka_unit_test\w*\(\s*(\w+)", source.read_text())
]
SIMULATED = {f"{source.parent.name}_{source.stem}" for source in UNIT.glob("*/*.c")
             if re.search(r'#include "(sim/)?events.h', source.read_text())}


def check_case(result, case):
    """`result` is the run of a whole program, which must not have failed outside its cases."""
    outcomes = {name: outcome for outcome, name in
                re.findall(r"\[ +(OK|SKIPPED|FAILED) +\] (\w+)$", result.stdout, re.MULTILINE)}
    if outcomes.get(case) == "SKIPPED":
        pytest.skip("the unit test skipped itself")
    assert outcomes.get(case) == "OK", f"{result.stdout}\n{result.stderr}"
    process.check(result, None if "FAILED" in outcomes.values() else 0)
