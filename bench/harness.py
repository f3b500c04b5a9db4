"""What benchmarks are made of. docs/benchmarks.md gives the method."""

import math
import os
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count, islice
from pathlib import Path
from statistics import median
from typing import NamedTuple, TypeVar

ROOT = Path(__file__).resolve().parents[1]
BUILD = Path(os.environ.get("TACHO_BUILD", ROOT / "build")).resolve()
TACHO = BUILD / "tacho"
PERFS = ["perf", *(os.path.abspath(path) for path in os.environ.get("PERF", "").split(":") if path)]
FEWEST_ROUNDS = 31

Command = Sequence[str | Path]
T = TypeVar("T")


@dataclass(frozen=True)
class Figure:
    """A measurement and its target: one of `at_least` and `under`."""

    name: str
    value: float
    unit: str
    evidence: str
    at_least: float | None = None
    under: float | None = None

    @property
    def met(self) -> bool:
        return ((self.at_least is None or self.value >= self.at_least)
                and (self.under is None or self.value < self.under))

    @property
    def verdict(self) -> str:
        return "met" if self.met else "MISSED"

    @property
    def target(self) -> str:
        bound = f"< {self.under:g}" if self.under is not None else f">= {self.at_least:g}"
        return f"{bound} {self.unit}"


def output(command: Command) -> str:
    """Runs a command, which must succeed: a quick failure is not a quick run."""
    return subprocess.run(
        command, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=True,
    ).stdout


def wall_seconds(command: Command) -> float:
    start = time.perf_counter()
    output(command)
    return time.perf_counter() - start


def perf_name(perf: str) -> str:
    return f"perf {output([perf, '--version']).split()[-1]}"


class Cost(NamedTuple):
    seconds: float
    mebibytes: float


def cost(command: Command, patience_seconds: float = 0) -> Cost:
    """Given some patience, it stops the command after that long, and the cost is a lower bound."""
    # A child of this process would count Python's memory among its own.
    measured: Command = ["time", "-qf", "%M", "-o", "peak", "timeout", "-s", "KILL", "--foreground",
                         str(patience_seconds), *command]
    start = time.perf_counter()
    done = subprocess.run(measured, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL,
                          stderr=subprocess.PIPE, text=True)
    seconds = time.perf_counter() - start
    if not 0 < patience_seconds <= seconds:
        done.check_returncode()
    return Cost(seconds, int(Path("peak").read_text()) / 1024)


def median_cost(runs: Sequence[Cost]) -> Cost:
    return Cost(median(run.seconds for run in runs), median(run.mebibytes for run in runs))


def take_turns(measure: Callable[[Command], T], commands: Sequence[Command]) -> Iterator[list[T]]:
    """Rounds of one measurement for each command, without end. They take turns to go first."""
    for turn in count():
        order = [(turn + offset) % len(commands) for offset in range(len(commands))]
        measured = {i: measure(commands[i]) for i in order}
        yield [measured[i] for i in range(len(commands))]


def interleave(measure: Callable[[Command], T], commands: Sequence[Command],
               rounds: int) -> list[list[T]]:
    """Each command's measurements, after one round to warm up."""
    return [list(series) for series in zip(*islice(take_turns(measure, commands), 1, rounds + 1))]


class Estimate(NamedTuple):
    """A median, and the interval that holds the true one 95 times in 100."""

    value: float
    low: float
    high: float
    rounds: int

    def __str__(self) -> str:
        return f"{self.low:.1f} to {self.high:.1f} in {self.rounds} rounds"


def estimate(values: Sequence[float]) -> Estimate:
    """By the sign test, which assumes no distribution, and needs six values."""
    ranked, n = sorted(values), len(values)
    left_out = sum(sum(math.comb(n, i) for i in range(k + 1)) <= 0.025 * 2 ** n for k in range(n))
    low, high = (ranked[left_out - 1], ranked[-left_out]) if left_out else (-math.inf, math.inf)
    return Estimate(median(ranked), low, high, n)


def slowdown(with_tool: Sequence[float], without: Sequence[float]) -> Estimate:
    """In percent. Runs are compared within their round, as the machine's speed drifts."""
    return estimate([100 * (after / before - 1) for after, before in zip(with_tool, without)])


def interleave_until(measure: Callable[[Command], T], commands: Sequence[Command],
                     settled: Callable[[list[list[T]]], bool], seconds: float) -> list[list[T]]:
    """Like interleave(), until the answer is settled or the time is up, but not too soon."""
    results: list[list[T]] = [[] for _ in commands]
    deadline = time.monotonic() + seconds
    for rounds, measured in enumerate(islice(take_turns(measure, commands), 1, None), 1):
        for series, one in zip(results, measured):
            series.append(one)
        if rounds >= FEWEST_ROUNDS and (settled(results) or time.monotonic() > deadline):
            break
    return results


def beside(found: Estimate, target: float) -> bool:
    return not found.low <= target <= found.high


def speedups(name: str, tacho_args: Command, perf_args: Command, *,
             at_least: float, rounds: int) -> list[Figure]:
    """How many times sooner tacho exits than each perf."""
    commands: list[Command] = [[TACHO, *tacho_args], *([perf, *perf_args] for perf in PERFS)]
    ours, *theirs = (median(series) for series in interleave(wall_seconds, commands, rounds))
    return [
        Figure(f"{name}, against {perf_name(perf)}", peer / ours, "x",
               f"{ours * 1e3:.1f} ms and {peer * 1e3:.1f} ms", at_least=at_least)
        for perf, peer in zip(PERFS, theirs)
    ]
