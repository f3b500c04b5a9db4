"""The files kept from each release, in tests/compat/VERSION."""

import collections
import json
import re

from support.paths import ROOT

KEPT = ROOT / "tests/compat"
RELEASES = sorted(path.parent for path in KEPT.glob("*/results.json"))

# Where the programs were when they were recorded. A release's folder is the root of this path.
WORK = "/srv"
SCRIPT_FIELDS = ["-F", "tid,period,event,ip,sym,dso"]
SAMPLE = re.compile(r"^ *(\d+) +(\d+) +(\S+?)(?::[uHSp]*)+(?=\s)", re.MULTILINE)
FRAME = re.compile(r"[0-9a-f]+ (.*) \((.*)\)$", re.MULTILINE)


def load(path):
    return json.loads(path.read_text())


def stacks(script):
    """From the output of `script`: the samples and the weight of each event, thread and stack.

    Code outside the kept programs is named by its file, as only some machines have its symbols.
    """
    totals = collections.defaultdict(lambda: [0, 0])
    parts = SAMPLE.split(script)[1:]
    for tid, period, event, frames in zip(*[iter(parts)] * 4):
        names = [symbol if file.startswith(WORK) else file.rpartition("/")[2]
                 for symbol, file in FRAME.findall(frames)]
        # For a wait whose stack was not caught, perf prints no frame and tacho an unknown one.
        total = totals[f"{event} {tid} {';'.join(reversed(names)) or '[unknown]'}"]
        total[0] += 1
        total[1] += int(period)
    return dict(sorted(totals.items()))
