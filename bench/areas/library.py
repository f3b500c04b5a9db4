"""What libtacho's markers cost, against the kernel's floor and against PAPI's regions."""

import json
import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from harness import BUILD, ROOT, Command, Figure, interleave, output

ROUNDS = 21
PAPI_EVENTS = "perf::TASK-CLOCK,perf::PAGE-FAULTS"


def build(name: str, *flags: str, settings: Command = ()) -> Command:
    output(["cc", "-O2", ROOT / "bench/programs/regions.c", "-o", name, *flags])
    return ["env", *settings, f"./{name}"]


def with_library(name: str, includes: Path, libraries: Path) -> list[str]:
    return [f"-I{includes}", f"-L{libraries}", f"-Wl,-rpath,{libraries}", f"-l{name}"]


def costs(command: Command) -> list[float]:
    """Nanoseconds: the CPU time of the first region, a later one, and two bare reads."""
    return [float(word) for word in output(command).splitlines()[0].split()]


def build_papi() -> Command | None:
    prefix = Path(os.environ.get("PAPI_PREFIX", "/usr"))
    try:
        papi = build("papi", "-DPAPI", *with_library("papi", prefix / "include", prefix / "lib"),
                     settings=[f"PAPI_EVENTS={PAPI_EVENTS}"])
        output(papi)
        report = next(Path().glob("papi_hl_output/*.json")).read_text()
        if all(event in report for event in PAPI_EVENTS.split(",")):
            return papi
    except (subprocess.CalledProcessError, StopIteration):
        pass
    print(f"library: no peer, as there is no PAPI under {prefix} that counts here; "
          "set PAPI_PREFIX to PAPI 7.2 or later", file=sys.stderr)
    return None


def ratio(name: str, ours: float, theirs: float, under: float) -> Figure:
    return Figure(name, 100 * ours / theirs, "%", f"{ours / 1e3:.2f} us and {theirs / 1e3:.2f} us",
                  under=under)


def figures() -> Iterator[Figure]:
    tacho = build("tacho", *with_library("tacho", ROOT / "include", BUILD / "lib"),
                  settings=["TACHO_EVENTS=task-clock,page-faults", "TACHO_OUTPUT=regions.json"])
    papi = build_papi()
    commands = [tacho, *([papi] if papi else [])]
    ours, *peers = ([median(column) for column in zip(*series)]
                    for series in interleave(costs, commands, ROUNDS))
    counters = json.loads(Path("regions.json").read_text())["counters"]
    if any(row["value"] is None for row in counters):
        raise subprocess.CalledProcessError(1, "regions", stderr="libtacho counted nothing")
    yield ratio("a region, against two bare reads", ours[1], ours[2], 115)
    for peer in peers:
        yield ratio("a region, against PAPI's", ours[1], peer[1], 65)
        yield ratio("first use, against PAPI's", ours[0], peer[0], 10)
