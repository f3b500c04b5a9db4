"""The size of a million-sample HTML report, and how soon it answers."""

import json
import os
import shutil
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from harness import ROOT, TACHO, Figure, output
from recordings import Order, make

ROUNDS = 5
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
STEPS = {"open": "until its flame graph is drawn", "search": "a search", "invert": "inverting it"}


def figures() -> Iterator[Figure]:
    samples = make([Order("perf.data", 1_000_000, 25_000, ["-g"])])["perf.data"]
    result = output([TACHO, "report", "--format", "json"])
    output([TACHO, "report", "--format", "html", "-o", "report.html"])
    yield Figure("html, a million samples: size", os.path.getsize("report.html") / 1e6, "MB",
                 f"{samples:,} samples, {len(result) / 1e6:.1f} MB of JSON", under=5)

    lines = output(["env", f"NODE_PATH={CACHE}/tacho-playwright/node_modules", "node",
                    ROOT / "bench/open-page.js", shutil.which("chromium") or "chromium",
                    "report.html", str(ROUNDS)]).splitlines()
    for step, title in STEPS.items():
        times = [json.loads(line)[step] for line in lines]
        yield Figure(f"html, a million samples: {title}", median(times), "ms",
                     f"from {min(times):.0f} to {max(times):.0f} ms", under=1000)
