"""Recordings that perf makes of workloads/library.cc, with as many samples as are asked for."""

import os
import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from harness import ROOT, Command, output

TRIAL_SECONDS = 1


class Order(NamedTuple):
    file: str
    samples: int
    frequency: int
    options: Command = ()


def record_for(order: Order, seconds: float) -> int:
    output(["perf", "record", "-q", "-N", "--no-bpf-event", "-e", "cpu-clock", "-F",
            str(order.frequency), *order.options, "-o", order.file, "./library", str(seconds)])
    counts = re.findall(r"SAMPLE events: *(\d+)",
                        output(["perf", "report", "--stats", "-i", order.file]))
    return int(counts[0])


def record(order: Order) -> int:
    """A VM's timer may give half the rate that is asked of it, so the samples are counted."""
    seconds: float = TRIAL_SECONDS
    while (taken := record_for(order, seconds)) < order.samples:
        seconds *= 1.05 * order.samples / taken
    return taken


def make(orders: Sequence[Order]) -> dict[str, int]:
    """The samples in each file. They are made on all CPUs at once: put the longest first."""
    output(["g++", "-O2", "-g", "-fno-omit-frame-pointer", ROOT / "bench/workloads/library.cc",
            "-o", "library"])
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return {order.file: taken for order, taken in zip(orders, pool.map(record, orders))}
