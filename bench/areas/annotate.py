"""How soon the hot instructions of a recording are on the screen."""

from collections.abc import Iterator

from harness import BUILD, Figure, output, speedups


def figures() -> Iterator[Figure]:
    output(["perf", "record", "--no-bpf-event", "-N", "-o", "perf.data", "-e", "cpu-clock:u",
            BUILD / "examples/hot-loop"])
    yield from speedups("annotate", ["annotate"], ["annotate", "-i", "perf.data", "--stdio"],
                        at_least=5, rounds=9)
