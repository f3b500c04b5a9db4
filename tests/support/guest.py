"""The emulated arm64 machine of scripts/guest."""

import functools
import json
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from support import host, process
from support.compiler import compile_program
from support.paths import ROOT

SCRIPTS = ROOT / "scripts/guest"
BUILD = ROOT / "build-arm64"
SYSROOT = BUILD / "sysroot"
COMPILER = "aarch64-linux-gnu-gcc"
TIMEOUT = 600
UNAVAILABLE = 77

AS_NOBODY = """#!/bin/sh
exec su -m nobody -c 'exec "$@"' -- sh "$@"
"""


@functools.cache
def needed_libraries(path):
    listing = process.run("readelf", "-d", path, status=None).stdout  # a script needs none
    return re.findall(r"\(NEEDED\).*\[(.+)\]", listing)


def copy_libraries(program, sysroot, directory):
    """Only those that are needed, since the size of the initrd is much of a boot's time."""
    for name in needed_libraries(program):
        if not (directory / name).exists():
            library, *_ = (*sysroot.glob(f"lib/*/{name}"), *sysroot.glob(f"usr/lib/*/{name}"),
                           *BUILD.glob(f"lib/{name}"))
            shutil.copy(library, directory / name)
            copy_libraries(library, sysroot, directory)


class Boot:
    """What one boot left behind. `out` is the guest's /out."""

    def __init__(self, out):
        self.out = out

    def step(self, name, status=0):
        """A step's subprocess.CompletedProcess. It must have exited with `status`, unless None."""
        code, stdout, stderr = (
            (self.out / "steps" / f"{name}.{part}").read_text(errors="surrogateescape")
            for part in ("status", "stdout", "stderr")
        )
        return process.check(subprocess.CompletedProcess(name, int(code), stdout, stderr), status)

    def json(self, name, status=0):
        """The result that step `name` wrote with `--format json -o $JSON`."""
        self.step(name, status)
        return json.loads((self.out / f"{name}.json").read_text())


class Guest:
    def __init__(self, directory):
        host.require_tool("qemu-system-aarch64")
        host.require_tool(COMPILER)
        build = process.run(SCRIPTS / "build", status=None, timeout=TIMEOUT)
        if build.returncode == UNAVAILABLE:
            pytest.skip(build.stderr.strip())
        process.check(build, 0)
        self._directory = directory

    def built(self, name):
        """A file of the cross build, such as "examples/hot-loop"."""
        return BUILD / name

    def program(self, name, *flags):
        """A C program of tests/programs, built for arm64."""
        return compile_program(self._directory, name, *flags, compiler=COMPILER)

    def boot(self, steps, *, files=(), cpus=1, nodes=1, icount=True, perf=False, env=None):
        """
        Runs `steps`, shell scripts by name, in order and as root. Each stops at its first failure.
        tacho and `files` are in /job, which is the working directory and on the PATH.
        `as-nobody COMMAND` drops privileges. `env` is for scripts/guest/run.
        """
        directory = Path(tempfile.mkdtemp(dir=self._directory))
        root, out = directory / "root", directory / "out"
        self._lay_out(root, steps, [self.built("tacho"), *files], perf)
        script = """
            mkdir /out/steps
            for name; do
                log=/out/steps/$name
                JSON=/out/$name.json sh -e /steps/$name >$log.stdout 2>$log.stderr
                echo $? >$log.status
            done
        """
        process.run(
            SCRIPTS / "run", "-c", cpus, "-n", nodes, *(["-i"] if icount else []), "-t", TIMEOUT,
            "-r", root, "-o", out, "--", "sh", "-c", script, "sh", *steps,
            env=env, timeout=2 * TIMEOUT,
        )
        shutil.rmtree(root)
        return Boot(out)

    def _lay_out(self, root, steps, files, perf):
        for name in ("bin", "job", "lib", "steps"):
            (root / name).mkdir(parents=True)
        for name, script in steps.items():
            (root / "steps" / name).write_text(script)
        (root / "bin/as-nobody").write_text(AS_NOBODY)
        (root / "bin/as-nobody").chmod(0o755)

        sysroots = dict.fromkeys(files, SYSROOT)
        if perf:
            tree = process.run(SCRIPTS / "unpack", "linux-perf", timeout=TIMEOUT).stdout.strip()
            sysroots[Path(tree, "usr/bin/perf")] = Path(tree)
        for path, sysroot in sysroots.items():
            shutil.copy(path, root / "job")
            copy_libraries(path, sysroot, root / "lib")
