import shutil
import tempfile
from pathlib import Path

import pytest

from support import debian_root, process
from support.paths import PROGRAMS, ROOT

pytest.register_assert_rewrite("install.usage")


@pytest.fixture(scope="module")
def root(request, program):
    """The module's own fresh root, with a user's slow program in /srv."""
    debian_root.require_support()
    # Not in /tmp, which may be small, or allow no devices.
    debian_root.CACHE.mkdir(parents=True, exist_ok=True)
    parent = Path(tempfile.mkdtemp(prefix="root-", dir=debian_root.CACHE))
    try:
        root = debian_root.DebianRoot(parent / request.path.stem.removeprefix("test_"))
        shutil.copy(program(ROOT / "examples/hot-loop.c"), root / "/srv")
        shutil.copytree(PROGRAMS / "library/consumer", root / "/srv/consumer")
        yield root
    finally:
        process.run("rm", "-rf", "--one-file-system", parent, timeout=debian_root.LONG)
