"""How soon report ends, and in how much memory, beside perf on the same recordings."""

import os
import subprocess
import time
from collections.abc import Iterator
from statistics import median
from typing import NamedTuple

from harness import PERFS, ROOT, TACHO, Command, Figure, interleave, output

ROUNDS = 3
PATIENCE_SECONDS = 12  # then perf is stopped, and the figures are lower bounds


class Cost(NamedTuple):
    seconds: float
    megabytes: float


class Case(NamedTuple):
    name: str
    file: str
    options: Command
    at_least: float


CASES = [
    Case("flat samples", "flat.data", [], 5),
    Case("frame-pointer stacks", "fp.data", [], 10),
    Case("DWARF stacks", "dwarf.data", [], 10),
    Case("by source line", "flat.data", ["--sort", "srcline"], 10),
]


def record(file: str, samples: int, frequency: int, *options: str) -> None:
    output(["perf", "record", "-q", "-N", "--no-bpf-event", "-e", "cpu-clock", "-F",
            str(frequency), *options, "-o", file, "./library", str(samples / frequency)])


def measure(command: Command) -> Cost:
    start = time.perf_counter()
    limited: Command = ["timeout", "-s", "KILL", "--foreground", str(PATIENCE_SECONDS), *command]
    with subprocess.Popen(limited, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as child:
        _, status, usage = os.wait4(child.pid, 0)
    seconds = time.perf_counter() - start
    if status and seconds < PATIENCE_SECONDS:
        raise subprocess.CalledProcessError(os.waitstatus_to_exitcode(status), command)
    return Cost(seconds, usage.ru_maxrss / 1024)


def costs(commands: list[Command]) -> list[Cost]:
    stopped: dict[str, Cost] = {}

    def measure_unless_stopped(command: Command) -> Cost:
        cost = stopped.get(str(command)) or measure(command)
        if cost.seconds >= PATIENCE_SECONDS:
            stopped[str(command)] = cost
        return cost

    return [Cost(median(run.seconds for run in runs), median(run.megabytes for run in runs))
            for runs in interleave(measure_unless_stopped, commands, ROUNDS)]


def against_perf(case: Case) -> Iterator[Figure]:
    arguments: Command = ["report", "--stdio", "-i", case.file, *case.options]
    ours, *theirs = costs([[TACHO, *arguments, "--rows", "all"],
                           *([perf, *arguments] for perf in PERFS)])
    for perf, peer in zip(PERFS, theirs):
        name = f"report, {case.name}, against perf {output([perf, '--version']).split()[-1]}"
        stopped = ", when it was stopped" if peer.seconds >= PATIENCE_SECONDS else ""
        yield Figure(name, peer.seconds / ours.seconds, "x",
                     f"{ours.seconds * 1e3:.0f} ms and {peer.seconds * 1e3:.0f} ms{stopped}",
                     at_least=case.at_least)
        megabytes = peer.megabytes
        if stopped:  # it needs no less than for the same file without lines and inlined calls
            plain = measure([perf, "report", "--stdio", "--no-inline", "-i", case.file])
            megabytes = max(megabytes, plain.megabytes)
        yield Figure(f"{name}: less memory", megabytes / ours.megabytes, "x",
                     f"{ours.megabytes:.0f} MiB and {megabytes:.0f} MiB"
                     f"{' or more' if stopped else ''}", at_least=2)


def growth(name: str, small_file: str, large_file: str) -> Iterator[Figure]:
    small, large = costs([[TACHO, "report", "-i", file] for file in (small_file, large_file)])
    yield Figure(f"report, ten times the {name}: time", large.seconds / small.seconds, "x",
                 f"{large.seconds * 1e3:.0f} ms and {small.seconds * 1e3:.0f} ms", under=11)
    yield Figure(f"report, ten times the {name}: memory", large.megabytes / small.megabytes, "x",
                 f"{large.megabytes:.0f} MiB and {small.megabytes:.0f} MiB", under=1.5)


def figures() -> Iterator[Figure]:
    output(["g++", "-O2", "-g", "-fno-omit-frame-pointer", ROOT / "bench/workloads/library.cc",
            "-o", "library"])
    record("flat.data", 1_000_000, 50_000)
    record("flat-tenth.data", 100_000, 50_000)
    record("fp.data", 250_000, 25_000, "-g")
    record("fp-tenth.data", 25_000, 25_000, "-g")
    record("dwarf.data", 17_000, 4000, "--call-graph", "dwarf", "-m", "16M")
    for case in CASES:
        yield from against_perf(case)
    yield from growth("flat samples", "flat-tenth.data", "flat.data")
    yield from growth("stacks", "fp-tenth.data", "fp.data")
