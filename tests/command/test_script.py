"""tacho script, on an invented profile."""

import pytest

from support import perf_data, tracing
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


def test_a_harmful_format_costs_only_its_own_fields(tacho, workdir):
    formats = ['"%s=%d in %ps", __get_str(name), REC->count, REC->where', *tracing.HARMFUL]
    made = perf_data.Recording()
    for number in range(1, len(formats) + 1):
        made.event(f"toy:e{number}", perf_data.RAW, kind=2, config=number)
    data = tracing.tracing_data(*formats)
    made.records.append(perf_data.record(66, perf_data.words(len(data))) + data)
    made.kernel()
    for number in 2 * [*range(len(formats), 0, -1)]:
        made.sample(7, 0x1000, event=number,
                    raw=tracing.payload(number, where=perf_data.KERNEL_START + 0x110))
    (workdir / "perf.data").write_bytes(made.pipe())
    (workdir / "kallsyms").write_text(
        "ffffffff81000000 T _text\nffffffff81000100 T schedule\nffffffff81000200 T _etext\n")
    shown = tacho("script", "--kallsyms", "kallsyms")
    assert shown.stdout.count("toy:e1: top=5 in schedule\n") == 2
    assert f"fields of {2 * len(tracing.HARMFUL)} tracepoint samples are not shown" in shown.stderr
