"""Where things are."""

import os
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("TACHO_BUILD", ROOT / "build")).resolve()
SHARED = ROOT.parent / "shared"
PROGRAMS = ROOT / "tests/programs"
MACHINES = ROOT / "tests/sim/machines"
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
