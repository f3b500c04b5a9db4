"""Small workloads, each compiled once."""

import functools
import shutil
import tempfile
from pathlib import Path

from support import process
from support.paths import PROGRAMS

COMPILERS = {".c": "gcc", ".cc": "g++", ".cpp": "g++"}


@functools.cache
def compile_program(parent, name, *flags, compiler=None):
    """Builds tests/programs/`name`, or an absolute path, beside a copy that all may read."""
    directory = Path(tempfile.mkdtemp(dir=parent))
    directory.chmod(0o755)
    original = PROGRAMS / name
    source = Path(shutil.copy(original, directory))
    program = source.with_suffix("")
    process.run(
        compiler or COMPILERS[source.suffix], "-O2", "-g", "-pthread", "-D_GNU_SOURCE",
        "-I", original.parent, source, "-o", program, *flags, cwd=directory,
    )
    return program
