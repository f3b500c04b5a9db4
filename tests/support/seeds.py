"""The seeds of the fuzz targets. As a program: seeds.py NAME DIRECTORY."""

import runpy
import sys
from pathlib import Path

from support.paths import ROOT

FUZZ = ROOT / "tests/fuzz"
TARGETS = sorted(path.stem for path in FUZZ.glob("*.c") if path.stem != "replay")


def write(name, directory):
    """Writes what seeds() of seeds/NAME.py yields, bytes or text, and gives the paths."""
    paths = []
    for number, seed in enumerate(runpy.run_path(FUZZ / f"seeds/{name}.py")["seeds"]()):
        paths.append(Path(directory, f"seed-{number}"))
        paths[-1].write_bytes(seed.encode() if isinstance(seed, str) else seed)
    return paths


if __name__ == "__main__":
    write(*sys.argv[1:])
