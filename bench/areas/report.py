"""How soon report ends, and in how much memory, beside perf on the same recordings."""

from collections.abc import Iterator
from typing import NamedTuple

from harness import PERFS, TACHO, Command, Cost, Figure, cost, interleave, median_cost, perf_name
from recordings import Order, make

PATIENCE_SECONDS = 12  # then perf is stopped, and the figures are lower bounds
ROUNDS = 9
REPEAT_SECONDS = 8  # a slow command is not run again once it has had this long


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


def costs(commands: list[Command]) -> list[Cost]:
    runs: dict[str, list[Cost]] = {str(command): [] for command in commands}

    def measure(command: Command) -> None:
        if sum(run.seconds for run in runs[str(command)]) < REPEAT_SECONDS:
            runs[str(command)].append(cost(command, PATIENCE_SECONDS))

    interleave(measure, commands, ROUNDS)
    return [median_cost(series[1:] or series) for series in runs.values()]


def against_perf(case: Case, samples: int) -> Iterator[Figure]:
    arguments: Command = ["report", "--stdio", "-i", case.file, *case.options]
    ours, *theirs = costs([[TACHO, *arguments, "--rows", "all"],
                           *([perf, *arguments] for perf in PERFS)])
    for perf, peer in zip(PERFS, theirs):
        name = f"report, {case.name}, against {perf_name(perf)}"
        stopped = ", when it was stopped" if peer.seconds >= PATIENCE_SECONDS else ""
        yield Figure(name, peer.seconds / ours.seconds, "x",
                     f"{ours.seconds * 1e3:.0f} ms and {peer.seconds * 1e3:.0f} ms{stopped}; "
                     f"{samples:,} samples", at_least=case.at_least)
        mebibytes = peer.mebibytes
        if stopped:  # it needs no less than for the same file without lines and inlined calls
            plain = cost([perf, "report", "--stdio", "--no-inline", "-i", case.file])
            mebibytes = max(mebibytes, plain.mebibytes)
        yield Figure(f"{name}: less memory", mebibytes / ours.mebibytes, "x",
                     f"{ours.mebibytes:.0f} MiB and {mebibytes:.0f} MiB"
                     f"{' or more' if stopped else ''}", at_least=2)


def growth(name: str, files: list[str], samples: dict[str, int]) -> Iterator[Figure]:
    small, large = costs([[TACHO, "report", "-i", file] for file in files])
    name = f"report, {samples[files[1]] / samples[files[0]]:.1f} times the {name}"
    yield Figure(f"{name}: time", large.seconds / small.seconds, "x",
                 f"{large.seconds * 1e3:.0f} ms and {small.seconds * 1e3:.0f} ms", under=11)
    yield Figure(f"{name}: memory", large.mebibytes / small.mebibytes, "x",
                 f"{large.mebibytes:.0f} MiB and {small.mebibytes:.0f} MiB", under=1.5)


def figures() -> Iterator[Figure]:
    samples = make([Order("flat.data", 1_000_000, 25_000),
                    Order("fp.data", 250_000, 20_000, ["-g"]),
                    Order("dwarf.data", 17_000, 4000, ["--call-graph", "dwarf", "-m", "16M"]),
                    Order("flat-tenth.data", 100_000, 25_000),
                    Order("fp-tenth.data", 25_000, 20_000, ["-g"])])
    for case in CASES:
        yield from against_perf(case, samples[case.file])
    yield from growth("flat samples", ["flat-tenth.data", "flat.data"], samples)
    yield from growth("stacks", ["fp-tenth.data", "fp.data"], samples)
