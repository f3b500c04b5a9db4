"""doctor and topdown on a real kernel with a PMU. They share a boot."""

import pytest

DOCTOR = "tacho doctor --format json -o $JSON"
# This model's retiring share is instructions / (4 * cycles), the two events that the guest has.
KUNPENG = "--cpu-id 0x481fd010"


@pytest.fixture(scope="module")
def boot(guest):
    return guest.boot({
        "denied": f"as-nobody {DOCTOR}",
        "allowed": f"echo 2 >/proc/sys/kernel/perf_event_paranoid; as-nobody {DOCTOR}",
        "user-reads": f"echo 1 >/proc/sys/kernel/perf_user_access; as-nobody {DOCTOR}",
        "self-test": f"{DOCTOR} --self-test",
        "topdown": f"as-nobody tacho topdown --format json -o $JSON {KUNPENG} burn 200",
        "perf": f"""
            tacho topdown --print-perf-command -l1 {KUNPENG} burn 20 | sh
            tacho topdown --format json -o $JSON {KUNPENG} -i topdown.csv
        """,
    }, files=[guest.program("burn.c", "-pthread")], perf=True)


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


@pytest.mark.parametrize("name", ["instructions", "user_reads", "multiplexing", "cycle_samples",
                                  "page_faults"])
def test_the_self_test_passes(boot, name):
    assert row(boot.json("self-test", status=None), "self_tests", name)["status"] == "passed"


@pytest.mark.parametrize("step, quality", [("topdown", "scaled"), ("perf", "measured")])
def test_topdown_recovers_a_cpi_of_1(boot, step, quality):
    result = boot.json(step)
    retiring = next(row for row in result["topdown"] if row["key"] == "retiring")
    assert (retiring["percent"], retiring["quality"]) == (pytest.approx(25, abs=0.1), quality)
    # The other events read 0 here, so level 1 makes no sense.
    assert not result["findings"]
