"""Recordings of an invented process, whose functions a JIT map names."""

from support import perf_data

PID = 7
CODE = 0x400000
NAMES = ["main", "parse", "walk", "leaf", "idle", "=evil;\x1b[2J"]


def at(name):
    """An address inside the function."""
    return CODE + 0x100 * NAMES.index(name) + 8


class Toy(perf_data.Recording):
    """Add events, then call start(). Read it with `--symfs .`."""

    def __init__(self, directory):
        super().__init__()
        self.directory = directory
        (directory / "tmp").mkdir(exist_ok=True)
        (directory / f"tmp/perf-{PID}.map").write_text(
            "".join(f"{at(name) - 8:x} 100 {name}\n" for name in NAMES))

    def start(self):
        self.name(PID, "app", is_exec=True)
        self.map(PID, "//anon", CODE)

    def run(self, stack, count=1, tid=PID, **options):
        """`stack` is written as in folded form: "main;parse"."""
        frames = [stack] if stack in NAMES else stack.split(";")
        for _ in range(count):
            self.sample(tid, *map(at, reversed(frames)), pid=PID, **options)

    def save(self, name="perf.data"):
        (self.directory / name).write_bytes(self.file())
        return name


def toy(directory, stacks, name="perf.data", event="cycles"):
    """Saves a recording with so many samples of each stack."""
    made = Toy(directory)
    made.event(event, perf_data.CALLCHAIN)
    made.start()
    for stack, count in stacks.items():
        made.run(stack, count)
    made.save(name)
    return made
