"""Recordings whose samples fall on chosen instructions of a real program."""

import re

from support import perf_data, process
from support.symbolizer import offset_of

BASE = 0x555500000000


def disassemble(path, function, *flags, objdump="objdump"):
    """objdump's instructions of `function`: {address: text}."""
    listing = process.run(objdump, f"--disassemble={function}", "--no-show-raw-insn", *flags, path)
    return {int(address, 16): " ".join(text.split())
            for address, text in re.findall(r"(?m)^ +([0-9a-f]+):\t(.*)$", listing.stdout)}


class Samples:
    """Of process 7, which has `path` mapped."""

    def __init__(self, path, *, stacks=False, fields=0, events=("cycles",), name="app"):
        self._offset = offset_of(path)
        self.recording = perf_data.Recording()
        for number, event in enumerate(events):
            self.recording.event(event, perf_data.CALLCHAIN * stacks | fields, config=number)
        self.recording.name(7, name)
        self.recording.map(7, str(path), BASE, 1 << 24)

    def add(self, count, *stack, tid=7, **options):
        """`stack` has the sampled address, then return addresses."""
        for _ in range(count):
            self.recording.sample(tid, *(BASE + self._offset(at) for at in stack), pid=7, **options)

    def save(self, path):
        path.write_bytes(self.recording.file())
        return path


class Calls:
    """In tests/programs/symbols/plain.c: main calls exported, which calls hidden twice."""

    def __init__(self, path, objdump="objdump"):
        def returns(caller, callee):
            code = list(disassemble(path, caller, objdump=objdump).items())
            return [after for (_, text), (after, _) in zip(code, code[1:]) if f"<{callee}>" in text]

        self.hidden = disassemble(path, "hidden", objdump=objdump)
        self.xor = next(at for at, text in reversed(self.hidden.items())
                        if re.match(r"(xor|eor) (?!(%\w+),\2)", text))
        self.entry = min(self.hidden)
        self.in_exported = returns("exported", "hidden")
        self.in_main, = returns("main", "exported")

    def fill(self, samples):
        """hidden has 90 of 100 samples: 60 at the xor in its loop, and 30 at its entry."""
        samples.add(60, self.xor, self.in_exported[0], self.in_main)
        samples.add(30, self.entry, self.in_exported[1], self.in_main)
        samples.add(10, self.in_exported[0], self.in_main)
        return samples


def with_ratios(path):
    """In plain.c's hidden: a CPI of 4 at its hottest line, and of 1 in all."""
    calls = Calls(path)
    samples = Samples(path, fields=perf_data.READ, events=("cycles", "instructions"))
    totals = {1: 0, 2: 0}
    for place, count, instructions in ((calls.xor, 30, 250), (calls.entry, 10, 3250)):
        for _ in range(count):
            totals = {1: totals[1] + 1000, 2: totals[2] + instructions}
            samples.add(1, place, counts=totals)
    return samples


def with_waits(path):
    calls = Calls(path)
    samples = Samples(path, fields=perf_data.RAW, events=("offcpu-time",))
    samples.add(1, calls.xor, period=7 * 10**8, raw="read /tmp/x")
    samples.add(1, calls.entry, period=10**8, raw="futex lock")
    return samples
