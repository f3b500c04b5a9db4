"""scripts/check-layers finds each kind of fault, and only faults."""

import pytest

from support import process
from support.paths import ROOT

SYSTEM_CALL = "return syscall(SYS_perf_event_open, attr);"


def check(source, name, line, status):
    for path, text in {"cli/main.h": "", name: f"/* A file. */\n{line}\n"}.items():
        (source / path).parent.mkdir(parents=True, exist_ok=True)
        (source / path).write_text(text)
    return process.run(ROOT / "scripts/check-layers", source, status=status).stderr


@pytest.mark.parametrize("name, line", [
    ("base/a.c", '#include "base/a.h"'),
    ("render/text/a.c", '#include "analysis/time/a.h"'),
    ("base/a.c", "#include <net/if.h>"),
    ("host/kernel.c", SYSTEM_CALL),
])
def test_allowed(tmp_path, name, line):
    assert check(tmp_path, name, line, status=0) == ""


@pytest.mark.parametrize("name, line, message", [
    ("base/a.h", '#include "result/a.h"', "a.h:2: base may not include result/a.h"),
    ("analysis/time/a.c", '# include "render/a.h"', "analysis may not include render/a.h"),
    ("stream/a.c", '#include "isa/a.h"', "stream may not include isa/a.h"),
    ("base/a.c", "#include <cli/main.h>", "base may not include cli/main.h"),
    ("base/a.c", '#include "../cli/main.h"', '"folder/file.h"'),
    ("base/a.c", '#include "base/../cli/main.h"', '"folder/file.h"'),
    ("base/a.c", '#include "a.h"', '"folder/file.h"'),
    ("util/a.c", "", "util is not a layer"),
    ("event/kernel.c", SYSTEM_CALL, "only host/kernel.c may call perf_event_open"),
])
def test_refused(tmp_path, name, line, message):
    assert message in check(tmp_path, name, line, status=1)
