"""Running each command on tests/programs/ordeal.c, in each way that a user may."""

import contextlib
import itertools
import json
import os
import subprocess
from pathlib import Path
from typing import NamedTuple

import pytest

from support import host, process

STATUS = 7
PAGES = 4
COMMANDS = [
    "diagnose",
    "stat",
    "stat --per-thread",
    "stat --function touch",
    "stat -I 20",
    "record",
    "record -g --off-cpu -z",
    "top -g",
    "mem sharing",
    "serve",
]


class Way(NamedTuple):
    command: str
    attached: bool = False
    unprivileged: bool = False
    denied: bool = False

    def __str__(self):
        return " ".join([self.command, *(name for name in self._fields[1:] if getattr(self, name))])


def ways(turn, commands=COMMANDS):
    """Each command once. Over eight turns, each meets every way that it can be run in."""
    choices = list(itertools.product([False, True], repeat=3))
    found = []
    for index, command in enumerate(commands):
        way = Way(command, *choices[(3 * turn + index) % len(choices)])
        if "--function" in command:
            way = way._replace(unprivileged=False, denied=False)
        found.append(way._replace(attached=True) if command == "serve" else way)
    return found


def status_of(pid):
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return {key: value.split()[:1] for key, value in (line.split(":", 1) for line in lines)}


def require(way):
    if not way.denied:
        host.require_event("task-clock:u", unprivileged=way.unprivileged)
    if "--function" in way.command and os.geteuid() != 0:
        pytest.skip("probes need root")
    if way.attached and way.denied and Path("/proc/sys/kernel/yama").exists():
        pytest.skip("Yama may forbid attaching")


class Run:
    """tacho, and a workload that has said "ready". `streams` has the workload's."""

    def __init__(self, way, cwd, tacho, streams):
        self.way, self.cwd, self.tacho, self.streams = way, cwd, tacho, streams
        self.pid = None

    def await_ready(self):
        word, pid = self.streams.stdout.readline().split()
        assert word == "ready"
        self.pid = int(pid)

    def go(self):
        self.streams.stdin.write("\n")
        self.streams.stdin.flush()

    def finish(self, status=None):
        """Ends the workload's input. Gives its output, once all of tacho's processes are gone."""
        self.streams.stdin.close()
        self.streams.stdin = None
        output = self.streams.stdout.read()
        if self.way.attached:
            self.streams.wait(process.TIMEOUT)
            self.tacho.wait(process.TIMEOUT)
        self.stderr = process.finish(self.tacho, status=status).stderr
        return output

    def result(self):
        if self.way.command.startswith("record"):
            return json.loads(self.stderr[self.stderr.index("{"):])
        return json.loads((self.cwd / "result.json").read_text())


class Ordeal:
    def __init__(self, tacho, program):
        self.cwd = tacho.cwd
        self.program = program("ordeal.c")
        self._tacho = tacho.path
        self._without_perf = program("without_perf.c")

    def words(self, way, *more):
        require(way)
        return [*[self._without_perf] * way.denied, self._tacho, *way.command.split(), *more]

    def options(self, way, **more):
        """Not in a session of its own, whose first group the kernel would never suspend."""
        return {"cwd": self.cwd, "unprivileged": way.unprivileged, "env": {"TMPDIR": self.cwd},
                "stdin": subprocess.PIPE, "start_new_session": False, "process_group": 0, **more}

    @contextlib.contextmanager
    def start(self, way, *mode, in_step=True, output=None, **options):
        """With `in_step`, tacho has attached by then. Otherwise it has no command beside -p."""
        if way.command == "serve":
            output = ["--listen", "127.0.0.1:0", "-I", 50]
        elif output is None:
            output = ["--format", "json"]
            output += [] if way.command.startswith("record") else ["-o", "result.json"]
        words, options = self.words(way, *output), self.options(way, **options)
        with contextlib.ExitStack() as stack:
            if not way.attached:
                tacho = stack.enter_context(process.start(*words, self.program, *mode, **options))
                run = Run(way, self.cwd, tacho, tacho)
                run.await_ready()
                yield run
                return
            workload = stack.enter_context(process.start(self.program, *mode, **self.options(way)))
            run = Run(way, self.cwd, None, workload)
            run.await_ready()
            signs = in_step and way.command != "serve"
            words += ["-p", run.pid, *["sh", "-c", "echo; exec cat"] * signs]
            run.tacho = stack.enter_context(process.start(*words, **options))
            if in_step:
                (run.tacho.stdout if signs else run.tacho.stderr).readline()
            yield run

    def run(self, way, *mode, **options):
        """A whole run, which must leave the workload's output and exit status as they are."""
        with self.start(way, *mode, **options) as run:
            run.go()
            assert run.finish(0 if way.attached else STATUS) == "done\n"
            assert run.streams.returncode == STATUS
        return run

    def files(self):
        return {path.name for path in self.cwd.iterdir()}
