"""tacho annotate, against objdump, addr2line and perf."""

import csv
import io
import os
import re
import shutil
from collections import Counter

import pytest

from support import host, process
from support.samples import Calls, Samples, disassemble, with_ratios, with_waits
from support.symbolizer import addr2line, functions

ARM64 = "aarch64-linux-gnu-"


@pytest.fixture
def plain(program):
    return program("symbols/plain.c")


@pytest.fixture
def calls(plain, workdir):
    calls = Calls(plain)
    calls.fill(Samples(plain, stacks=True)).save(workdir / "perf.data")
    return calls


def instructions(function):
    return {int(row["address"], 16): row for row in function["instructions"]}


def test_instructions_and_lines_hold_their_samples(tacho, plain, calls):
    hidden, exported, main = tacho.json("annotate")["functions"]
    assert (hidden["symbol"], hidden["samples"], hidden["percent"]) == ("hidden", 90, 90)
    code = instructions(hidden)
    assert list(code) == list(calls.hidden)
    assert {at: row["samples"] for at, row in code.items() if row["samples"]} == {
        calls.xor: 60, calls.entry: 30}
    assert code[calls.xor]["percent"] == pytest.approx(100 * 60 / 90)
    assert code[calls.xor]["inlined"] == "mix"
    assert code[calls.xor]["loop"] and not code[calls.entry]["loop"]
    assert [(row["file"], row["line"]) for row in code.values()] == [
        frames[0] for frames in addr2line(plain, code)]

    text = plain.with_suffix(".c").read_text().splitlines()
    assert all(row["text"] == text[row["line"] - 1] for row in hidden["source"])
    hottest = max(hidden["source"], key=lambda row: row["samples"])
    assert (hottest["samples"], hottest["text"]) == (60, "\treturn number * 31 ^ number >> 3;")

    assert [(row["target_symbol"], row["call_samples"], row["call_percent"])
            for row in exported["instructions"] if row["call_samples"]] == [
                ("hidden", 60, 60), ("hidden", 30, 30)]
    assert (main["total_percent"], "instructions" in main) == (100, False)


def test_a_real_run_agrees_with_perf(tacho, perf, perf_events, plain):
    perf("record", "--no-bpf-event", "-N", "-o", "perf.data", "-e", "cpu-clock:u", plain,
         30_000_000)
    places = perf("script", "-F", "ip,sym,symoff").stdout
    expected = Counter(int(offset, 16) for offset in re.findall(r"hidden\+(\w+)", places))
    function, = tacho.json("annotate", "hidden")["functions"]
    assert expected and expected == {at - int(function["address"], 16): row["samples"]
                                     for at, row in instructions(function).items()
                                     if row["samples"]}


def annotate_assembly(tacho, workdir, prefix, lines, *flags, others=()):
    """The instructions of the function f, which has `lines`."""
    (workdir / "a.s").write_text("\n".join([".globl f", "f:", *lines, ".size f, .-f", *others, ""]))
    process.run(host.require_tool(prefix + "gcc"), "-nostdlib", "-shared", "a.s", cwd=workdir)
    samples = Samples(workdir / "a.out")
    samples.add(1, functions(workdir / "a.out")["f"].start)
    samples.save(workdir / "perf.data")
    return instructions(tacho.json("annotate", *flags)["functions"][0])


def listing_of(tacho, workdir, prefix, lines, *flags):
    """What tacho and objdump each make of some assembly."""
    code = annotate_assembly(tacho, workdir, prefix, lines, *flags)
    expected = disassemble(workdir / "a.out", "f", *flags, objdump=prefix + "objdump")
    return [{at: re.sub(r" <.*|0x|[ #]", "", text.lower()) for at, text in listing.items()}
            for listing in ({at: row["text"] for at, row in code.items()}, expected)]


@pytest.mark.parametrize("flags, more", [
    ((), ["movsd (%rax,%rdx,8), %xmm1", "movl $1, -8(%rbp)", "lock cmpxchg %rdi, (%rsi)",
          "call *8(%rax)", "vfmadd231pd 32(%rdi), %ymm1, %ymm0", "cvtsi2sdl (%rax), %xmm0"]),
    (("-M", "intel"), ["lea 8(%rax,%rbx,4), %rcx", "addsd %xmm1, %xmm0"]),
])
def test_x86_64_reads_as_in_objdump(tacho, workdir, flags, more):
    conditions = "e ne a ae b be g ge l le s ns".split()
    lines = ["1: mov $0x80000000, %eax", "and $-16, %rsp", *(f"j{c} 1b" for c in conditions),
             "setne %al", "cmovge %rax, %rbx", "jmp *%rax", "nop", "ret", *more]
    ours, theirs = listing_of(tacho, workdir, "x86_64-linux-gnu-", lines, *flags)
    assert ours == theirs


def test_arm64_with_its_atomics_reads_as_in_objdump(tacho, workdir):
    operations = "cas swp ldadd ldclr ldeor ldset ldsmax ldsmin ldumax ldumin".split()
    atomics = [f"{operation}{order}{size} {r}1, {r}2, [{base}]"
               for operation in operations
               for order in ("", "a", "l", "al")
               for size, r, base in (("b", "w", "x3"), ("h", "w", "sp"), ("", "w", "x30"),
                                     ("", "x", "x0"))]
    lines = [".arch armv8.1-a", "1: ldr x0, [x1, #8]", "fadd d0, d1, d2", "cbnz x0, 1b", "ret"]
    ours, theirs = listing_of(tacho, workdir, ARM64, lines + atomics)
    assert ours == theirs and len(ours) == 164


@pytest.mark.parametrize("body, is_loop", [
    ("call puts@plt", True),
    ("call gives_back", True),
    ("call passes_on", True),
    ("jne 2f; call abort@plt; 2:", True),
    ("jmp *%rax", True),
    ("call abort@plt", False),
    ("call __stack_chk_fail@plt", False),
    ("call _ZSt20__throw_length_errorPKc@plt", False),
    ("call dies", False),
    ("jmp passes_on", False),
])
def test_a_jump_back_to_a_dead_end_is_no_loop(tacho, workdir, body, is_loop):
    callees = {"gives_back": "je 1f; ret; 1: call exit@plt", "passes_on": "jmp puts@plt",
               "dies": "call puts@plt; call exit@plt"}
    code = annotate_assembly(
        tacho, workdir, "x86_64-linux-gnu-", ["je 3f", "1: nop", body, "3: dec %eax; jne 1b; ret"],
        others=[f"{name}: {text}; .size {name}, .-{name}" for name, text in callees.items()])
    assert [bool(row["loop"]) for row in code.values()] == [
        False, *[is_loop] * (len(code) - 2), False]


def test_text_has_source_beside_assembly_and_needs_only_the_json(tacho, plain, workdir):
    copy = workdir / "plain"
    shutil.copy2(plain, copy)
    calls = Calls(copy)
    calls.fill(Samples(copy)).save(workdir / "perf.data")
    text = tacho("annotate").stdout
    assert re.search(r"66\.7% +7 +return number \* 31 \^ number >> 3;", text)
    assert re.search(rf"66\.7% +{calls.xor:x} .(xor|eor) ", text)
    assert re.search(r"[0-9a-f]+ .\w+ .* 7 return number \* 31", text)
    assert max(map(len, text.splitlines())) <= 80

    tacho("annotate", "--format", "json", "-o", "saved.json")
    copy.unlink()
    assert tacho("annotate", "-i", "saved.json").stdout == text


def test_csv(tacho, calls):
    rows = csv.DictReader(io.StringIO(tacho("annotate", "--format", "csv", "hidden").stdout))
    assert {int(row["address"], 16): int(row["samples"]) for row in rows
            if row["table"] == "instructions"} == {
                **dict.fromkeys(calls.hidden, 0), calls.xor: 60, calls.entry: 30}


def test_choosing_functions(tacho, calls):
    def listed(*args):
        return [row["symbol"] for row in tacho.json("annotate", *args)["functions"]
                if "instructions" in row]

    assert listed("main") == listed("-s", "mai") == ["main"]
    assert listed("--percent-limit", 50) == listed("--percent-limit", 99) == ["hidden"]
    assert listed("--percent-limit", 0) == ["hidden", "exported", "main"]
    assert "hidden" in tacho("annotate", "hiden", status=125).stderr
    assert "neither att nor intel" in tacho("annotate", "-M", "arm", status=2).stderr
    assert "name one function" in tacho("annotate", "a", "b", status=2).stderr


def test_a_missing_or_newer_source_is_noted(tacho, plain, workdir):
    shutil.copy(plain.with_suffix(".c"), workdir)
    process.run("gcc", "-O2", "-g", "plain.c", cwd=workdir)
    Calls(workdir / "a.out").fill(Samples(workdir / "a.out")).save(workdir / "perf.data")
    assert tacho.json("annotate")["notes"] == []
    later = (workdir / "a.out").stat().st_mtime + 5
    os.utime(workdir / "plain.c", (later, later))
    assert "the lines of plain.c may have moved" in tacho("annotate").stdout
    (workdir / "plain.c").unlink()
    assert "no source text of a.out" in tacho("annotate").stdout


@pytest.mark.parametrize("runtime, switch", [
    ("node", "--perf-basic-prof"), ("libjvm.so", "-XX:+DumpPerfMapAtExit"),
    ("libpython3.12.so.1.0", "-X perf")])
def test_a_runtime_is_told_its_own_switch(tacho, plain, workdir, runtime, switch):
    samples = Calls(plain).fill(Samples(shutil.copy(plain, workdir / runtime)))
    samples.recording.map(7, "//anon", 0x7000_0000)
    for _ in range(50):
        samples.recording.sample(7, 0x7000_0010)
    samples.save(workdir / "perf.data")
    remedies = " ".join(note["remedy"] for note in tacho.json("annotate")["notes"])
    assert [word for word in ("--perf-basic-prof", "-XX:+DumpPerfMapAtExit", "-X perf")
            if word in remedies] == [switch]


def test_a_group_gives_each_line_its_cpi(tacho, program, workdir):
    with_ratios(program("symbols/plain.c")).save(workdir / "perf.data")
    function = tacho.json("annotate")["functions"][0]
    assert function["cpi"] == 1
    assert sorted(line["cpi"] for line in function["source"] if line["samples"]) == [
        pytest.approx(1000 / 3250), 4]
    assert re.search(r"Self +~CPI +Line(.|\n)*75.0% +4.00 +\d+ ", tacho("annotate").stdout)


def test_each_line_says_what_it_waits_on(tacho, program, workdir):
    with_waits(program("symbols/plain.c")).save(workdir / "perf.data")
    text = tacho("annotate").stdout
    assert "\nwaits on read /tmp/x and more\n" in text
    assert re.search(r"12.5% .*\n +waits on futex lock\n", text)
