"""diagnose with a PMU, and under the settings that only the guest may change."""

import pytest

from support.results import by, findings, notes, verdict

DIAGNOSE = "tacho diagnose --format json -o $JSON"


@pytest.fixture(scope="module")
def boot(guest):
    return guest.boot({
        "pmu": f"{DIAGNOSE} burn 200",
        "denied": f"as-nobody {DIAGNOSE} burn 200",
        "denied-sleep": f"as-nobody {DIAGNOSE} sleep 1",
        "yama": f"""
            echo 2 >/proc/sys/kernel/perf_event_paranoid
            echo 1 >/proc/sys/kernel/yama/ptrace_scope
            as-nobody sh -c 'sleep 9 & sleep 0.2; {DIAGNOSE} -p $! --duration 0.5; kill $!'
        """,
        "throttled": f"""
            mkdir /groups
            mount -t cgroup2 none /groups
            echo +cpu >/groups/cgroup.subtree_control
            mkdir /groups/slow
            echo 10000 50000 >/groups/slow/cpu.max
            sh -c 'echo $$ >/groups/slow/cgroup.procs; exec burn 9000' &
            sleep 0.2
            {DIAGNOSE} -p $! --duration 1
            kill $!
        """,
    }, files=[guest.program("burn.c")], env={"GUEST_SHIFT": 2})


def test_cpi_is_reported_and_found_high(boot):
    result = boot.json("pmu")
    assert verdict(result) == "cpu-bound"
    assert by(result["metrics"], "name")["cpi"]["value"] == pytest.approx(4, rel=0.02)
    assert findings(result, "high-cpi")
    assert findings(result, "hot-code")[0]["symbol"] == "burn"


def test_the_verdict_needs_no_perf_events(boot):
    result = boot.json("denied")
    assert verdict(result) == "cpu-bound"
    assert by(result["time"], "state")["user"]["seconds"] == pytest.approx(0.2, abs=0.04)
    assert "perf_event_paranoid" in notes(result)
    assert by(result["counters"], "event")["cycles"]["value"] is None
    assert verdict(boot.json("denied-sleep")) == "sleeping"


def test_yama_is_named_with_its_remedy(boot):
    result = boot.json("yama")
    assert verdict(result) == "sleeping"
    assert "kernel.yama.ptrace_scope=0" in notes(result)


def test_throttling_is_a_wait_for_a_cpu(boot):
    result = boot.json("throttled")
    assert verdict(result) == "cpu-starved"
    assert result["findings"][0]["percent"] == pytest.approx(80, abs=8)
    assert "/groups/slow" in result["findings"][0]["summary"]
    assert by(result["time"], "state")["cpu-wait"]["quota_cpus"] == pytest.approx(0.2)
