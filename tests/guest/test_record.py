"""Recording on arm64, whose kernel refuses to read a group that is inherited."""

import pytest

from support import process
from support.recording import samples, share_under, summary
from support.results import notes

SHAPES = {
    "large": "main;work;large;often;leaf$",
    "deep": "main;work;deep(;descend){201};often;leaf$",
    "signalled": "main;work;signalled;.*;handler;often;leaf$",
    "generated": r"main;work;generated;\[unknown\];often;leaf$",
    "library": "main;work;library",
}


def step(name, command):
    return command.replace("record", f"record --format json -o /out/{name}.data", 1)


@pytest.fixture(scope="module")
def files(guest):
    return [guest.program("stacks.c", "-fomit-frame-pointer", "-mbranch-protection=standard"),
            guest.program("two_loops.c"), guest.program("waits.c"),
            guest.program("transfers.c"), guest.program("undisturbed.c")]


@pytest.fixture(scope="module")
def boot(guest, files):
    steps = {
        "stacks": f"tacho record -g stacks {','.join(SHAPES)} 12",
        "group": "tacho record --cpi two_loops 100",
        "waits": "tacho record --off-cpu waits",
        "ptrace": "as-nobody tacho record -g stacks thread,callers 20",
        "transfers": "as-nobody tacho record -F 4000 transfers 300",
        "undisturbed": "as-nobody tacho record -F 4000 undisturbed",
    }
    scripts = {name: step(name, command) for name, command in steps.items()}
    scripts["ptrace"] = f"chmod 777 /out; {scripts['ptrace']}"
    return guest.boot(scripts, files=files)


@pytest.fixture
def recorded(boot, files, perf):
    def read(name):
        result = summary(boot.step(name).stderr)
        (perf.cwd / "job").mkdir()
        process.run("cp", *files, perf.cwd / "job")
        return result, samples(perf, boot.out / f"{name}.data", "--symfs", perf.cwd)
    return read


def test_stacks_are_right_and_whole(recorded):
    result, found = recorded("stacks")
    assert result["sampling"]["whole_stacks_percent"] > 95
    shares = {shape: share_under(found, stack) for shape, stack in SHAPES.items()}
    assert min(shares.values()) > 3 and sum(shares.values()) > 90, shares


def test_each_function_gets_its_share_of_instructions(recorded):
    result, found = recorded("group")
    counted = [sample for sample in found if sample.event == "instructions"]
    assert share_under(counted, "first$") == pytest.approx(75, abs=3)
    assert share_under(counted, "second$") == pytest.approx(25, abs=3)
    assert sum(sample.period for sample in counted) == pytest.approx(200e6, rel=0.1)
    assert "cache-misses was not counted" in notes(result)


def test_waits_have_their_stacks(recorded):
    waits = [sample for sample in recorded("waits")[1] if sample.event == "offcpu-time"]
    for stack in ("main;nap;", ";take_lock;", ";read_pipe;"):
        assert share_under(waits, stack) > 25, stack


def test_ptrace_stands_in_on_a_stock_debian(recorded):
    result, found = recorded("ptrace")
    assert "perf_event_paranoid" in notes(result)
    assert share_under(found, "work;callers;(often|seldom);leaf$") > 90


def test_ptrace_leaves_system_calls_whole(boot):
    assert boot.step("transfers").stdout == "ready\nwrong blocks 0, all sent\n"
    assert boot.step("undisturbed").stdout == (
        "lost signals 0, interrupted calls 0, short reads 0\n")
