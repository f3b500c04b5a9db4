"""tacho script, on an invented profile."""

import pytest

from support import perf_data
from support.toy_profile import Toy, toy


def test_each_sample_has_a_header_its_frames_and_an_empty_line(tacho, workdir):
    toy(workdir, {"main;leaf": 1})
    assert tacho("script", "--symfs", ".").stdout == (
        "app     7 [000]     1.000003:       1000 cycles: \n"
        "\t          400308 leaf+0x8 ([JIT])\n"
        "\t          400008 main+0x8 ([JIT])\n\n")


@pytest.mark.parametrize("args, text", [
    (["-G", "-F", "ip,sym"], "400308 leaf 400108 parse"),
    (["-F", "ip,sym", "--max-stack", 1, "--symbols", "parse"], "400108 parse"),
    (["-F", "+pid,-cpu,-time,-ip", "-S", "leaf"], "app 7/7 1000 cycles:"),
    (["-F", "time", "--ns", "--time", "1.000004,"], "1.000004000:"),
])
def test_fields_and_filters(tacho, workdir, args, text):
    toy(workdir, {"main;leaf": 1, "main;parse": 1})
    assert tacho("script", "--symfs", ".", *args).stdout.split() == text.split()


def test_mistakes_and_flaws_go_to_standard_error(tacho, workdir):
    made = toy(workdir, {"main": 500})
    assert "symoff" in tacho("script", "-F", "symof", status=2).stderr
    assert "no addr" in tacho("script", "-F", "addr", status=125).stderr
    assert "No space" in tacho("script", "-o", "/dev/full", status=125).stderr
    (workdir / "perf.data").write_bytes(made.file(finished=False))
    assert "unfinished" in tacho("script").stderr


def test_a_tracepoint_without_its_format_is_noted(tacho, workdir):
    made = Toy(workdir)
    made.event("sched:sched_switch", perf_data.RAW, kind=2, config=300)
    made.start()
    made.run("main", 3, raw=b"\x2c\x01")
    made.save()
    assert "fields of 3 tracepoint samples are not shown" in tacho("script").stderr
