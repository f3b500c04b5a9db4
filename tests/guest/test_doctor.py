"""tacho doctor on a real kernel with a PMU, where its remedies can be tried."""

import pytest

DOCTOR = "tacho doctor --format json -o $JSON"


@pytest.fixture(scope="module")
def boot(guest):
    return guest.boot({
        "denied": f"as-nobody {DOCTOR}",
        "allowed": f"echo 2 >/proc/sys/kernel/perf_event_paranoid; as-nobody {DOCTOR}",
        "user-reads": f"echo 1 >/proc/sys/kernel/perf_user_access; as-nobody {DOCTOR}",
        "self-test": f"{DOCTOR} --self-test",
    })


def row(result, table, name):
    return next(row for row in result[table] if row["name"] == name)


@pytest.mark.parametrize("check, before, setting, after", [
    ("counters", "denied", "perf_event_paranoid=2", "allowed"),
    ("user_reads", "allowed", "perf_user_access=1", "user-reads"),
])
def test_a_remedy_works(boot, check, before, setting, after):
    assert row(boot.json(before), "checks", check)["remedy"] == f"sudo sysctl kernel.{setting}"
    assert row(boot.json(after), "checks", check)["status"] == "ok"


def test_it_counts_the_counters(boot):
    assert [pmu["counters"] for pmu in boot.json("allowed")["pmus"] if pmu["core"]] == [6]


@pytest.mark.parametrize("name", ["instructions", "multiplexing", "cycle_samples", "page_faults"])
def test_the_self_test_passes(boot, name):
    assert row(boot.json("self-test", status=None), "self_tests", name)["status"] == "passed"
