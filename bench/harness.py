"""What benchmarks are made of. docs/benchmarks.md gives the method."""

import os
import subprocess
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import TypeVar

ROOT = Path(__file__).resolve().parents[1]
BUILD = Path(os.environ.get("TACHO_BUILD", ROOT / "build")).resolve()
TACHO = BUILD / "tacho"
PERFS = ["perf", *(os.path.abspath(path) for path in os.environ.get("PERF", "").split(":") if path)]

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


def interleave(measure: Callable[[Command], T], commands: Sequence[Command],
               rounds: int) -> list[list[T]]:
    """Each command's measurements. They take turns to go first, after one round to warm up."""
    results: list[list[T]] = [[] for _ in commands]
    for turn in range(rounds + 1):
        for offset in range(len(commands)):
            i = (turn + offset) % len(commands)
            results[i].append(measure(commands[i]))
    return [series[1:] for series in results]


def speedups(name: str, tacho_args: Command, perf_args: Command, *,
             at_least: float, rounds: int) -> list[Figure]:
    """How many times sooner tacho exits than each perf."""
    commands: list[Command] = [[TACHO, *tacho_args], *([perf, *perf_args] for perf in PERFS)]
    ours, *theirs = (median(series) for series in interleave(wall_seconds, commands, rounds))
    return [
        Figure(f"{name}, against perf {output([perf, '--version']).split()[-1]}", peer / ours, "x",
               f"{ours * 1e3:.1f} ms and {peer * 1e3:.1f} ms", at_least=at_least)
        for perf, peer in zip(PERFS, theirs)
    ]
