"""The guest is what the other tests take it for."""

import pytest


@pytest.fixture(scope="module")
def boot(guest):
    return guest.boot({
        "machine": "uname -m; ls /sys/bus/event_source/devices /sys/devices/system/node",
        "failure": "echo out; echo err >&2; (exit 3); echo unreachable",
        "nobody": "as-nobody sh -c 'id -u; echo \"$1\" >$JSON' sh '{\"a b\": 1}'",
        "perf": "perf stat -x, -e instructions:u true",
    }, cpus=2, nodes=2, perf=True)


def test_it_is_an_arm64_machine_with_a_pmu_and_nodes(boot):
    words = boot.step("machine").stdout.split()
    assert {"aarch64", "node0", "node1"} <= set(words)
    assert any(word.startswith("armv8_pmuv3") for word in words)


def test_a_step_stops_at_its_first_failure(boot):
    step = boot.step("failure", status=3)
    assert (step.stdout, step.stderr) == ("out\n", "err\n")


def test_nobody_is_unprivileged_and_can_leave_a_result(boot):
    assert boot.step("nobody").stdout == "65534\n"
    assert boot.json("nobody") == {"a b": 1}


def test_perf_counts_instructions(boot):
    assert int(boot.step("perf").stderr.split(",")[0]) > 1000
