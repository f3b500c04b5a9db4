"""The size of a million-sample HTML report, and how soon it answers."""

import json
import os
import shutil
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from harness import ROOT, TACHO, Figure, output

ROUNDS = 5
SAMPLES = 1_000_000
FREQUENCY = 50_000
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
STEPS = {"open": "until its flame graph is drawn", "search": "a search", "invert": "inverting it"}


def figures() -> Iterator[Figure]:
    output(["g++", "-O2", "-g", "-fno-omit-frame-pointer", ROOT / "bench/workloads/library.cc",
            "-o", "library"])
    output(["perf", "record", "-q", "-o", "perf.data",
            "-N", "--no-bpf-event", "-g", "-e", "cpu-clock", "-F",
            str(FREQUENCY), "./library", str(SAMPLES / FREQUENCY)])
    result = output([TACHO, "report", "--format", "json"])
    output([TACHO, "report", "--format", "html", "-o", "report.html"])
    samples = json.loads(result)["events"][0]["samples"]
    yield Figure("html, a million samples: size", os.path.getsize("report.html") / 1e6, "MB",
                 f"{samples:,} samples, {len(result) / 1e6:.1f} MB of JSON", under=5)

    lines = output(["env", f"NODE_PATH={CACHE}/tacho-playwright/node_modules", "node",
                    ROOT / "bench/open-page.js", shutil.which("chromium") or "chromium",
                    "report.html", str(ROUNDS)]).splitlines()
    for step, title in STEPS.items():
        times = [json.loads(line)[step] for line in lines]
        yield Figure(f"html, a million samples: {title}", median(times), "ms",
                     f"from {min(times):.0f} to {max(times):.0f} ms", under=1000)
