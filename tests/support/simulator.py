"""tacho on the simulated kernel."""

import json
import uuid

from support import process
from support.command import Tacho
from support.paths import BUILD


class Simulated(Tacho):
    def __init__(self, cwd, scratch, machine, *parts, **patch):
        self._log = scratch / f"{uuid.uuid4().hex}.log"
        super().__init__(BUILD / "tests/sim/tacho-sim", cwd, env={
            "TACHO_SIM": machine,
            "TACHO_SIM_PATCH": json.dumps({"parts": parts, **patch}),
            "TACHO_SIM_LOG": self._log,
            "TMPDIR": scratch,
        })

    def opens(self):
        """Every call of perf_event_open() so far. `status` is a descriptor or a negative errno."""
        return [json.loads(line) for line in self._log.read_text().splitlines()]


def symbols(program):
    """The range of addresses of each function and variable of a program built with -no-pie."""
    rows = map(str.split, process.run("nm", "-S", "--defined-only", program).stdout.splitlines())
    return {row[3]: range(int(row[0], 16), int(row[0], 16) + int(row[1], 16))
            for row in rows if len(row) == 4}


def scripted(program, **functions):
    """A machine's `functions`: scripted(program, chase={"rates": {"0xc0": 0.75}})."""
    places = symbols(program)
    return [{"start": places[name].start, "end": places[name].stop, **script}
            for name, script in functions.items()]
