"""`tacho stat` on a real kernel with a PMU, tracefs, cgroups, two nodes and hotplug."""

import pytest

from support.counts import counter, metric, rows, value
from support.results import notes

TURNS = 25_000_000
STAT = "tacho stat --format json -o $JSON"
CPU1 = "/sys/devices/system/cpu/cpu1/online"
LOOP = f"./loop {TURNS}"


@pytest.fixture(scope="module")
def boot(guest):
    loop = guest.program("counted_loop.c", "-static")
    return guest.boot({
        "prepare": f"""
            cp {loop.name} loop
            mount -t tracefs nodev /sys/kernel/tracing
            mkdir /sys/fs/cgroup/busy /sys/fs/cgroup/idle
        """,
        "nodes": f"{STAT} -a --per-node -e cpu-clock true",
        "hotplug": f"""{STAT} -a -A -e '{{cpu-clock,cs}}' sh -c \
            'sleep 0.3; echo 0 >{CPU1}; sleep 1; echo 1 >{CPU1}; sleep 1'""",
        "one-cpu": f"echo 0 >{CPU1}",
        "exact": f"{STAT} -e instructions:u,cycles:u {LOOP}",
        "multiplexed": f"{STAT} -e {','.join(['instructions:u'] * 12)} ./loop {8 * TURNS}",
        "threads": f"{STAT} --per-thread -e instructions:u,cycles:u,faults sh -c "
                   f"'{LOOP} & sh -c \"./loop {TURNS // 5}; true\"; wait'",
        "tracepoints": f"{STAT} -e 'syscalls:sys_enter_wr*' dd if=/dev/zero of=/dev/null count=37",
        "mistyped": "tacho stat -e sched:sched_swich true",
        "cgroups": f"{STAT} --for-each-cgroup busy,idle -e instructions:u sh -c "
                   f"'echo $$ >/sys/fs/cgroup/busy/cgroup.procs; exec {LOOP}'",
        "denied": f"as-nobody {STAT} {LOOP}",
    }, files=[loop], cpus=2, nodes=2)


def test_a_loops_instructions_are_counted_within_a_thousandth(boot):
    result = boot.json("exact")
    assert value(result, "instructions:u") == pytest.approx(2 * TURNS, rel=0.001)
    assert counter(result, "instructions:u")["quality"] == "measured"
    assert metric(result, "cpi") == pytest.approx(1, rel=0.01)


def test_twelve_multiplexed_events_scale(boot):
    for row in boot.json("multiplexed")["counters"]:
        assert row["quality"] == "scaled"
        assert row["value"] == pytest.approx(16 * TURNS, rel=0.01)


def test_each_process_has_its_own_instructions(boot):
    result = boot.json("threads")
    counts = sorted(row["value"] for row in rows(result, event="instructions:u", comm="loop"))
    assert counts == pytest.approx([2 * TURNS / 5, 2 * TURNS], rel=0.002)
    assert all(row["value"] < 1000 for row in rows(result, event="faults"))


def test_a_wildcard_counts_each_tracepoint(boot):
    result = boot.json("tracepoints")
    assert 37 <= value(result, "syscalls:sys_enter_write") <= 40
    assert value(result, "syscalls:sys_enter_writev") == 0
    assert "did you mean sched:sched_switch" in boot.step("mistyped", status=2).stderr


def test_a_cgroup_has_only_its_own_work(boot):
    result = boot.json("cgroups")
    assert value(result, "instructions:u", cgroup="busy") == pytest.approx(2 * TURNS, rel=0.01)
    assert value(result, "instructions:u", cgroup="idle") == 0


def test_nodes_are_told_apart(boot):
    places = [(row["node"], row["cpus"]) for row in boot.json("nodes")["counters"]]
    assert places == [(0, 1), (1, 1)]


def test_a_cpu_is_counted_before_it_goes_and_after_it_returns(boot):
    result = boot.json("hotplug")
    assert 1100 < value(result, "cpu-clock", cpu=1) < value(result, "cpu-clock", cpu=0) - 900
    assert "went offline" in notes(result)


def test_debians_default_still_gives_the_kernels_accounts(boot):
    result = boot.json("denied")
    assert counter(result, "task-clock")["source"] == "rusage"
    assert value(result, "instructions") is None and "perf_event_paranoid is 3" in notes(result)
