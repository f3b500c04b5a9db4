"""The fixed cost of a run, shown by a workload that does nothing."""

from collections.abc import Iterator

from harness import Figure, speedups


def figures() -> Iterator[Figure]:
    yield from speedups("stat true", ["stat", "true"], ["stat", "true"], at_least=3, rounds=301)
    yield from speedups("record true", ["record", "-o", "tacho.data", "true"],
                        ["record", "--no-bpf-event", "-o", "perf.data", "true"],
                        at_least=10, rounds=9)
