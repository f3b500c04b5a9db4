"""docs/limits.md: what is too large ends quickly, under caps on memory and CPU time."""

import json
import os
import resource
import shutil
import struct
import tarfile

import pytest

from support import perf_data, process
from support.perf_data import record, words
from support.samples import Calls, Samples, disassemble
from support.tables import SKYLAKE, ZEN4, intel_tree, linux_tree
from support.toy_profile import toy

MIB, GIB = 1 << 20, 1 << 30
HUGE = 64 * GIB


@pytest.fixture
def capped(tacho):
    """tacho in 256 MiB and 5 s. ASan needs terabytes of addresses, so it gets no such cap."""
    has_asan = b"__asan_init" in tacho.path.read_bytes()

    def set_caps():
        resource.setrlimit(resource.RLIMIT_CPU, (30, 30) if has_asan else (5, 5))
        if not has_asan:
            resource.setrlimit(resource.RLIMIT_AS, (256 * MIB, 256 * MIB))

    def run(*args, **options):
        """Gives all that it said, on one line."""
        done = tacho(*args, preexec_fn=set_caps, **options)
        return " ".join((done.stdout + done.stderr).split())
    return run


def sparse(path, start, size=HUGE, end=b""):
    with path.open("wb") as file:
        file.write(start)
        file.truncate(size)
        file.seek(size - len(end))
        file.write(end)
    return path


def patched(data, at, *numbers):
    return data[:at] + words(*numbers) + data[at + 8 * len(numbers):]


def one_sample():
    made = perf_data.Recording()
    made.event("cycles")
    made.sample(7, 0x1000)
    return made


def stored(workdir, **tables):
    (workdir / "r.json").write_text(json.dumps({"schema": 1, "command": "stat", **tables}))
    return "r.json"


@pytest.mark.parametrize("command", ["report", "stat", "topdown", "diagnose"])
def test_a_huge_text_is_refused_unread(capped, workdir, command):
    sparse(workdir / "huge", b'{"schema": 1')
    assert "larger than" in capped(command, "-i", "huge", status=125)


@pytest.mark.parametrize("text, said", [
    (lambda: '{"a":' * 100_000, "nests more than 32 deep"),
    (lambda: '{"a":[' + "{}," * (4 * MIB), "more than 4,194,304 rows"),
    (lambda: '{"a":[' + "0," * (32 * MIB), "33,554,432 values"),
    (lambda: json.dumps({"schema": 1, "command": "", **dict.fromkeys(map(str, range(50_000)))}),
     "more than 1024 keys"),
], ids=["depth", "rows", "values", "keys"])
def test_the_shape_of_a_result(capped, workdir, text, said):
    (workdir / "r.json").write_text(text())
    assert said in capped("diagnose", "-i", "r.json", status=125)


def test_a_large_result_opens_and_its_notes_are_cut(capped, workdir):
    path = stored(workdir, notes=[{"summary": f"note {n}."} for n in range(30_000)], counters=[
        {"event": f"e{n}", "value": n, "quality": "measured"} for n in range(10_000)])
    assert "e9999" in capped("diagnose", "-i", path)
    assert "Further notes are left out" in capped("diff", path, path)


def test_counts_of_many_threads(capped, workdir):
    (workdir / "s.csv").write_text("".join(
        f"app-{tid},{tid},,{event},1000,100.00,,\n"
        for tid in range(1, 10_001) for event in ("cycles", "instructions")))
    assert "app-10000" in capped("stat", "-i", "s.csv")


def test_a_list_of_events(capped):
    lists = 4 * ["-e", ",".join(17_000 * ["cs"])]
    assert "more than 65536 events" in capped("stat", *lists, "true", status=2)
    assert "more than 65536 numbers" in capped("stat", "-C", "0-2000000000", "true", status=2)


@pytest.mark.parametrize("at, numbers, said", [
    (24, (4096, 144 * 400_000_000), "more than 8,192 events"),
    (16, (32 * GIB, 4096, 32 * GIB), "its header is damaged"),
    (112 + 128, (4096, 32 * GIB), "4,194,304 descriptors"),
], ids=["events", "attributes", "ids"])
def test_the_header_of_a_recording(capped, workdir, at, numbers, said):
    sparse(workdir / "perf.data", patched(one_sample().file(), at, *numbers))
    assert said in capped("report", status=125)


def test_the_parts_of_a_recording(capped, workdir):
    made = one_sample()
    names = made.data_offset + len(made.records[0])
    for start in (patched(made.file(), names + 8, 32 * GIB),
                  made.pipe() + record(66, words(2 * GIB))):
        sparse(workdir / "perf.data", start)
        said = capped("report")
        assert "1 sample" in said and "larger than 256 MiB" in said

    # The oldest recordings name their events here.
    sparse(workdir / "perf.data", patched(made.file(), 56, 4096, 32 * GIB))
    assert "1 sample" in capped("report")


def test_a_recording_of_every_tracepoint(capped, workdir):
    made = perf_data.Recording()
    for number in range(3000):
        made.sample(7, 0x1000, event=made.event(f"e{number}", config=number))
    (workdir / "perf.data").write_bytes(made.file())
    assert "e2999" in capped("report")


def test_records_that_unpack_without_end(capped, workdir):
    """Blocks of one repeated byte (RFC 8878), which reads as records of 25,700 bytes."""
    block = (128 << 10 << 3 | 1 << 1).to_bytes(3, "little") + b"\x64"
    made = one_sample()
    made.records += [record(81, b"\x28\xb5\x2f\xfd\x00\x38"), *100 * [record(81, 16000 * block)]]
    (workdir / "perf.data").write_bytes(made.pipe())
    assert "impossible size" in capped("report")


@pytest.mark.parametrize("index", [
    None, words(4096, 32 * GIB, 1024 * GIB) + b"kallsyms:\0"], ids=["index", "member"])
def test_the_pack_of_a_recording(capped, workdir, index):
    toy(workdir, {"main": 1})
    at = HUGE - 24 - len(index) if index else 4096
    sparse(workdir / "perf.data", (workdir / "perf.data").read_bytes(),
           end=(index or b"") + words(4096, at) + b"TACHOPK1")
    assert "past the limit of 16 GiB" in capped("report")


def test_lists_of_symbols(capped, workdir):
    made = toy(workdir, {"main": 1})
    made.kernel()
    made.sample(7, perf_data.KERNEL_START + 8)
    made.save()
    sparse(workdir / "tmp/perf-7.map", b"")
    said = capped("report", "--symfs", ".", "--kallsyms", sparse(workdir / "kallsyms", b""))
    assert "past the limits on size" in said and "lists no symbols" in said


def test_a_jit_map_that_never_ends_its_line(capped, workdir):
    made = toy(workdir, {"main": 1})
    for place in range(10_000):
        made.sample(7, 0x401000 + place)
    made.save()
    os.truncate(workdir / "tmp/perf-7.map", 16 * MIB)
    assert "main" in capped("report", "--symfs", ".", "--sort", "symbol", "--rows", "all")


def test_a_name_that_doubles_with_each_part(capped, workdir):
    """f<A, B<A, A>, B<B<A, A>, B<A, A>>, ...>, whose last argument has 2**30 parts."""
    digits = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"
    name = "_Z1fI1A1BIS0_S0_E" + "".join(f"S1_IS{d}_S{d}_E" for d in digits[2:32]) + "Evv"
    toy(workdir, {"main": 1})
    (workdir / "tmp/perf-7.map").write_text(f"400000 100 {name}\n")
    assert "f<A, B<A, A>, B<B<A, A>, B<A, A> >" in capped("script", "--symfs", ".")


@pytest.fixture
def plain(program, workdir):
    """A copy of a program to spoil, with perf.data."""
    original = program("symbols/plain.c")
    copy = workdir / "plain"
    shutil.copy(original, copy)
    Calls(copy).fill(Samples(copy, stacks=True)).save(workdir / "perf.data")
    return copy


def test_the_sections_of_a_program(capped, plain):
    data = plain.read_bytes()
    table, = struct.unpack_from("<Q", data, 40)
    count, = struct.unpack_from("<H", data, 60)
    symbols = next(at for at in range(table, table + 64 * count, 64) if data[at + 4] == 2)
    countless = patched(data[:60] + bytes(2) + data[62:], table + 32, 500_000_000)
    for spoilt in (patched(data, symbols + 32, 24 * GIB), countless):
        sparse(plain, spoilt)
        assert "past the limits on size" in capped("report")
    sparse(plain, data)
    assert "hidden" in capped("report")


def test_deep_scopes_and_a_huge_source(capped, workdir):
    depth = 600
    (workdir / "deep.c").write_text(
        "int main(void) {" + "".join(f"{{ volatile int v{n} = 0;" for n in range(depth))
        + "\nreturn 7;" + "}" * (depth + 1))
    process.run("gcc", "-g", "deep.c", "-o", "deep", cwd=workdir)
    samples = Samples(workdir / "deep")
    samples.add(1, max(disassemble(workdir / "deep", "main")))
    samples.save(workdir / "perf.data")
    assert "return 7" in capped("report", "--sort", "srcline")
    os.truncate(workdir / "deep.c", HUGE)
    said = capped("report", "--sort", "srcline")
    assert "deep.c:2" in said and "return 7" not in said


@pytest.mark.parametrize("pattern", [
    "A." + "+" * 60, "A" + "(" * 40 + "." + "+)" * 40, "A.{999}{999}",
], ids=["repeats", "groups", "counts"])
def test_a_pattern_in_a_map_file(capped, workdir, pattern):
    root = linux_tree(workdir / "linux")
    for path in root.rglob("mapfile.csv"):
        path.write_text(f"{pattern},v1,any,core\n" + path.read_text())
    assert "linux" in capped("tables", "--cpu-id", ZEN4, "--tables", root, "--format", "csv")


def test_a_huge_table(capped, workdir):
    root = intel_tree(workdir / "perfmon")
    listing = ("list", "--cpu-id", SKYLAKE, "--tables", root)
    (root / "SKX/events/core.json").write_text("[" + "{}," * (5 * MIB))
    assert "more than 4,194,304 rows" in capped(*listing, status=None)
    os.truncate(root / "SKX/events/core.json", HUGE)
    assert "larger than 64 MiB" in capped(*listing, status=None)


@pytest.mark.parametrize("line, said", [
    ("stat -I 0.5 true", "1 ms"),
    ("topdown -I 86401s true", "a day at most"),
    ("topdown -I 0.5 true", "1 ms"),
    ("diagnose -r 101 true", "100 at most"),
    ("record -m 2G true", "1G at most"),
    ("mem sharing --line-size 512 true", "128 or 256"),
    ("serve -I 49", "50 ms"),
    ("serve -I 1s --history 3601s", "3600 intervals"),
])
def test_an_option(capped, line, said):
    assert said in capped(*line.split(), status=2)


@pytest.mark.parametrize("count, status, said", [(131_072, 0, "1 sample"),
                                                 (131_073, 125, "more than 131,072 mappings")])
def test_the_mappings_of_a_process(capped, workdir, count, status, said):
    made = perf_data.Recording()
    made.event("cycles")
    for number in range(count, 0, -1):
        made.map(7, "/app", number << 16, size=0x1000)
    made.sample(7, 1 << 16)
    (workdir / "perf.data").write_bytes(made.file())
    assert said in capped("report", status=status)


def test_the_events_of_a_pprof_profile(capped, workdir):
    made = perf_data.Recording()
    for number in range(65):
        made.sample(7, 0x1000, event=made.event(f"e{number}", config=number))
    (workdir / "perf.data").write_bytes(made.file())
    assert "at most 64 events" in capped("report", "--format", "pprof", "-o", "p", status=125)


def test_a_stored_stack(capped, tacho, workdir):
    toy(workdir, {"main": 1})
    result = tacho.json("report", "--symfs", ".")
    result["call_trees"][0]["stacks"] = " ".join(70_000 * "0") + " 1 1"
    (workdir / "r.json").write_text(json.dumps(result))
    assert "65536 frames" in capped("report", "-i", "r.json", "--format", "folded", status=125)


def node(name, formula):
    return {"MetricName": name, "MetricExpr": formula, "MetricGroup": "TopdownL1"}


@pytest.mark.parametrize("records, said", [
    (lambda: [node("tma_top", "(" * 100_000 + "1" + ")" * 100_000)], "more than 100 "),
    (lambda: [node("tma_top", "+".join(100_000 * ["cycles"]))], "more than 50000 terms"),
    (lambda: [node("tma_top", "m0"), *({"MetricName": f"m{n}", "MetricExpr": f"m{n + 1} + m{n + 1}"}
                                       for n in range(1000))], "more than 24 deep"),
], ids=["nesting", "terms", "references"])
def test_the_formulas_of_a_table(capped, workdir, records, said):
    root = linux_tree(workdir / "linux", records())
    (workdir / "s.csv").write_text("1,,cycles,1,100.00,,\n")
    assert said in capped("stat", "-i", "s.csv", "-M", "tma_top", "--cpu-id", ZEN4, "--tables",
                          root, status=None)


def test_the_nodes_of_a_tree(capped, workdir):
    root = linux_tree(workdir / "linux", [node(f"tma_n{n}", "cycles") for n in range(50_000)])
    assert "more than 2000 nodes" in capped(
        "topdown", "--print-perf-command", "--cpu-id", ZEN4, "--tables", root, status=None)


def test_an_offcore_matrix(capped, workdir):
    root = intel_tree(workdir / "perfmon")
    with (root / "mapfile.csv").open("a") as mapfile:
        mapfile.write("GenuineIntel-6-55-[01234],V9,/SKX/events/matrix.json,offcore\n")
    row = {"MATRIX_REQUEST": "A", "MATRIX_RESPONSE": "B", "MATRIX_VALUE": "0x1"}
    (root / "SKX/events/matrix.json").write_text(json.dumps({"Events": 10_000 * [row]}))
    assert "more than 256 requests" in capped(
        "list", "OFFCORE_RESPONSE.A.B", "--cpu-id", SKYLAKE, "--tables", root, status=None)


def test_a_pack_of_too_many_tables(capped, built, workdir):
    built("tacho-tables")
    with tarfile.open(workdir / "tables.tar.gz", "w:gz") as pack:
        pack.add(linux_tree(workdir / "linux"), "linux")
        for number in range(10_001):
            pack.addfile(tarfile.TarInfo(f"linux/arch/x86/zen4/{number}.json"))
    assert "more than 10000 tables" in capped("tables", "install", "tables.tar.gz", status=125)
