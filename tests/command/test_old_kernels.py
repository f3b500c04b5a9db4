"""Sampling on kernels that know fewer of perf_event_open()'s attributes."""

import json

import pytest

LINUX_3_12 = {"sample_bits": 17, "software_events": 10, "id_ioctl": True}


@pytest.fixture
def loops(program):
    return program("two_loops.c"), 400


def test_rhel_7_gives_the_hot_code(sim, loops):
    tacho = sim("ivy-bridge", "rhel-7")
    assert "first" in json.dumps(tacho.json("diagnose", *loops)["code"])
    tacho("record", "-g", "--off-cpu", *loops)
    assert "first" in tacho("report").stdout


def test_linux_3_12_records_and_says_what_diagnose_needs(sim, loops):
    tacho = sim("ivy-bridge", "linux-3.10", kernel=LINUX_3_12)
    tacho("record", "-g", *loops)
    assert "first" in tacho("report").stdout
    assert "needs Linux 4.1" in json.dumps(tacho.json("diagnose", "true")["notes"])


@pytest.mark.parametrize("options, version", [
    ([], "3.12"),
    (["-e", "cycles,instructions"], "3.12"),
    (["--off-cpu"], "4.1"),
])
def test_a_refusal_names_the_version(sim, options, version):
    said = sim("ivy-bridge", "linux-3.10")("record", *options, "true", status=125).stderr
    assert f"needs Linux {version} or later" in " ".join(said.split())
