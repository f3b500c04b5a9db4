"""What diagnose costs a CPU-bound program, and how long its report then takes."""

from collections.abc import Iterator
from statistics import median

from harness import BUILD, TACHO, Command, Figure, interleave
from stopwatch import PYTHON_LOOP, slows, time_workload, timed

HTML_ROUNDS = 3
WORKLOADS: dict[str, Command] = {
    "hot-loop": [BUILD / "examples/hot-loop"],
    "Python": PYTHON_LOOP,
    "g++": ["g++", "-O2", "-fsyntax-only", "-xc++", "-include", "iostream", "/dev/null"],
}


def figures() -> Iterator[Figure]:
    for name, workload in WORKLOADS.items():
        figure, watched = slows(f"diagnose slows {name} by", [TACHO, "diagnose"], workload)
        yield figure
        drawn, = interleave(time_workload, [
            [TACHO, "diagnose", "--format", "html", "-o", "report.html", "--", *timed(workload)]],
            HTML_ROUNDS)
        for command, runs in (("diagnose", watched), ("diagnose --format html", drawn)):
            yield Figure(f"{command} ends after {name} by",
                         1e3 * median(run.afterwards for run in runs), "ms", "", under=200)
