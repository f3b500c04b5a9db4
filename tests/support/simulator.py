"""tacho on the simulated kernel."""

import json
import uuid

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
