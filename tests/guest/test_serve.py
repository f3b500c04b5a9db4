"""tacho serve on a real kernel with a PMU: hotplug, cgroups and CAP_PERFMON."""

import json

import pytest

from support import host, process
from support.server import Metrics

CPI = 4

# save NAME waits for whole intervals that began after the last change, and keeps both pages.
PRELUDE = r"""
    get() { wget -qO- "http://127.0.0.1:9470/$1"; }
    ticks() { get 'history?from=99999' | sed -n 's/.*"ticks": *\([0-9]*\).*/\1/p'; }
    start() {
        "$@" -I 100 & server=$!
        until get healthz >/dev/null 2>&1; do kill -0 $server; done
    }
    stop() { kill $server; wait $server; }
    save() {
        from=$(($(ticks) + 2))
        until [ "$(ticks)" -gt $from ]; do usleep 100000; done
        get metrics >/out/$1.prom
        get "history?by=${2:-core}&from=$from" >/out/$1.history
    }
    ip link set lo up
"""
STEPS = {
    "paranoid": """
        start with_perfmon tacho serve
        save paranoid
        stop
    """,
    "hotplug": """
        echo 2 >/proc/sys/kernel/perf_event_paranoid
        # While every CPU is idle, the emulator counts cycles without instructions.
        while :; do :; done & spinner=$!
        start with_perfmon tacho serve
        save before
        echo 0 >/sys/devices/system/cpu/cpu1/online
        save offline
        echo 1 >/sys/devices/system/cpu/cpu1/online
        save online
        echo 0 >/sys/devices/system/cpu/cpu1/online
        echo 1 >/sys/devices/system/cpu/cpu1/online
        save flicked
        stop
        kill $spinner
    """,
    "cgroups": r"""
        cd /sys/fs/cgroup
        work() { sh -c 'echo $$ >"$0/cgroup.procs"; while :; do usleep 20000; done' "$1" & }
        odd=$(printf '="<img src=x onerror=a>\\\033\377')
        start with_perfmon tacho serve --per-cgroup --max-cgroups 2
        mkdir -p pods/one "pods/$odd" empty
        work pods/one; one=$!
        work "pods/$odd"; two=$!
        save came cgroup
        mkdir late
        work late; late=$!
        save full cgroup
        echo 1 >pods/one/cgroup.kill
        until rmdir pods/one; do usleep 10000; done
        save went cgroup
        stop
        start tacho serve --per-cgroup='p*'
        save pattern cgroup
        stop
        kill $two $late
    """,
    "denied": "as-nobody tacho serve --per-cgroup --duration 1",
}
ODD = '/pods/="<img src=x onerror=a>\\%1B%FF'


@pytest.fixture(scope="module")
def boot(guest):
    return guest.boot({name: PRELUDE + script for name, script in STEPS.items()}, cpus=2,
                      files=[guest.program("with_perfmon.c")], env={"GUEST_SHIFT": 2})


def saved(boot, step, name):
    boot.step(step)
    return (Metrics((boot.out / f"{name}.prom").read_text()),
            json.loads((boot.out / f"{name}.history").read_text()))


def test_cap_perfmon_is_not_enough_at_paranoid_3(boot):
    metrics, report = saved(boot, "paranoid", "paranoid")
    cpi, = (panel for panel in report["panels"] if panel["key"] == "cpi")
    assert metrics.sum("cycles_total") is None
    assert "perf_event_paranoid=2" in cpi["remedy"]
    assert metrics.sum("run_queue_seconds_total") is not None


def test_cpi_is_live_across_hotplug_with_cap_perfmon(boot):
    cycles = []
    for name, cores in (("before", "01"), ("offline", "0"), ("online", "01"), ("flicked", "01")):
        metrics, report = saved(boot, "hotplug", name)
        measured = [row for row in report["history"] if "cpi" in row]
        assert [row["cpi"] for row in measured] == pytest.approx([CPI] * len(measured), rel=0.02)
        assert {report["parts"][row["part"]].get("core") for row in measured} == {None, *cores}
        assert [labels["core"] for labels in metrics.labels("cycles_total")] == list(cores)
        cycles.append(metrics.sum("cycles_total", core="1"))
    assert cycles[0] < cycles[2] < cycles[3]


@pytest.mark.parametrize("name, cgroups, left_out", [
    ("came", {"/pods/one", ODD}, 0), ("full", {"/pods/one", ODD}, 1), ("went", {ODD, "/late"}, 0),
    ("pattern", {"/pods"}, 0),
])
def test_cgroups_are_followed_as_they_come_and_go(boot, name, cgroups, left_out):
    metrics, _ = saved(boot, "cgroups", name)
    assert {labels["cgroup"] for labels in metrics.labels("cgroup_cycles_total")} == cgroups
    assert metrics.sum("cgroups_left_out") == left_out
    assert metrics.sum("cgroup_cycles_total") == pytest.approx(
        CPI * metrics.sum("cgroup_instructions_total"), rel=0.05)
    assert 0 < metrics.sum("cgroup_context_switches_total") < metrics.sum("context_switches_total")
    assert metrics.sum("cgroup_cpu_busy_seconds_total") > 0
    process.run(host.require_tool("promtool"), "check", "metrics", input=metrics.text)


def test_cgroups_need_privilege(boot):
    assert "cannot count cgroups" in boot.step("denied", status=125).stderr
