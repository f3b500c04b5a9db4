"""libtacho and --function on a PMU that counts instructions exactly."""

import json

import pytest

MEASURED, SCALED = 0, 1
REGIONS = "TACHO_EVENTS=instructions:u TACHO_OUTPUT=$JSON"


@pytest.fixture(scope="module")
def boot(guest):
    """Counts are exact while one CPU is online."""
    programs = [guest.built(f"tests/programs/library/{name}") for name in ("exact", "exact-shared")]
    return guest.boot({
        "migrates": f"{REGIONS} exact migrates",
        "one-cpu": "echo 0 >/sys/devices/system/cpu/cpu1/online",
        "by-read": f"{REGIONS} exact regions",
        "access-off": "exact both-ways",
        "allow": "cd /proc/sys/kernel; echo 1 >perf_user_access; echo 2 >perf_event_paranoid",
        "by-mrs": f"{REGIONS} exact regions",
        "beside-another": f"exact multiplexed & {REGIONS} exact regions; wait $!",
        "both-ways": "as-nobody exact both-ways",
        "multiplexed": "exact multiplexed",
        "cost": "exact cost",
        "cost-shared": "exact-shared cost",
        "function": "tacho stat -e instructions:u --function loop --format json -o $JSON "
                    "exact unmarked",
    }, files=programs, cpus=2)


def lines(boot, step):
    return [json.loads(line) for line in boot.step(step).stdout.splitlines()]


@pytest.mark.parametrize("step", ["by-read", "by-mrs", "beside-another"])
def test_a_regions_instructions_are_exact(boot, step):
    short, long = boot.json(step)["counters"]
    assert long["quality"] == "measured"
    assert long["min"] - short["min"] == 20_000_000
    # A read in user space that an interrupt meets is made again.
    assert long["max"] - long["min"] <= (0 if step == "by-read" else 100)
    assert short["min"] - short["overhead"] == pytest.approx(1000, abs=4)


def test_they_stay_within_a_percent_under_migration(boot):
    assert boot.json("migrates")["counters"][0]["value"] == pytest.approx(100e6, rel=0.01)


@pytest.mark.parametrize("step, fast", [("both-ways", 1), ("access-off", 0)])
def test_mrs_agrees_with_read(boot, step, fast):
    slow_short, fast_short, slow_long, fast_long = lines(boot, step)
    assert (slow_long["fast"], fast_long["fast"]) == (0, fast)
    assert slow_long["value"] - slow_short["value"] == 20_000_000
    assert fast_long["value"] - fast_short["value"] == 20_000_000


def test_twelve_multiplexed_events_scale_within_a_percent(boot):
    counts = lines(boot, "multiplexed")
    assert [count["quality"] for count in counts] == [SCALED] * 12
    assert [count["value"] for count in counts] == [pytest.approx(200e6, rel=0.01)] * 12


@pytest.mark.parametrize("step", ["cost", "cost-shared"])
def test_a_fast_read_takes_under_60_instructions(boot, step):
    instructions, count = lines(boot, step)
    assert (count["fast"], count["quality"]) == (1, MEASURED)
    assert instructions < 60


def test_a_functions_instructions_are_counted(boot):
    row, = boot.json("function")["regions"]
    assert (row["calls"], row["max"] - row["min"]) == (3, 2_000_000)
    assert row["value"] == pytest.approx(6_000_000, abs=30)
