"""Function names, against nm, c++filt, objdump and the kernel's own list."""

import os
import random
import re
import shutil
from pathlib import Path

import pytest

from support import host, process
from support.symbolizer import build_id, functions, offset_of


def starts(path, *names):
    return [offset_of(path)(functions(path)[name].start) for name in names]


@pytest.mark.parametrize("compiler, flags", [("g++", ()), ("g++", ("-no-pie",)), ("clang++", ())])
def test_both_ends_of_each_function_have_the_name_from_cxxfilt(symbolize, program, compiler, flags):
    path = program("symbols/shapes.cc", *flags, compiler=host.require_tool(compiler))
    known, offset = functions(path), offset_of(path)
    expected = process.run("c++filt", "-p", *known).stdout.splitlines()
    assert "geometry::Grid<double>::total" in expected
    for end in (0, -1):
        assert symbolize(path, [offset(span[end]) for span in known.values()]).names == expected


@pytest.mark.parametrize("linkage, name", [
    ("_ZN4core3fmt5write17h0123456789abcdefE", "core::fmt::write"),
    ("_ZN4core3fmt5write17h0123456789abcdefE.llvm.1234", "core::fmt::write"),
    ("_RNvNtCs1234_7mycrate3foo3bar", "mycrate::foo::bar"),
    ("_ZN2ns3runEi.constprop.0", "ns::run"),
    ("_Znot_mangled", "_Znot_mangled"),
])
def test_mangling_schemes(symbolize, plain, workdir, linkage, name):
    process.run("objcopy", f"--redefine-sym=hidden={linkage}", plain, workdir / "renamed")
    assert symbolize(workdir / "renamed", starts(plain, "hidden")).names == [name]


@pytest.mark.parametrize("compiler, flags", [
    ("gcc", ()),
    ("gcc", ("-Wl,-z,now", "-fcf-protection", "-Wl,-z,ibtplt")),
    ("gcc", ("-fuse-ld=gold",)),
    ("aarch64-linux-gnu-gcc", ()),
])
def test_plt_entries_have_the_names_from_objdump(symbolize, program, compiler, flags):
    if "-fcf-protection" in flags and os.uname().machine != "x86_64":
        pytest.skip("these flags are x86's")
    path = program("symbols/plain.c", *flags, compiler=host.require_tool(compiler))
    listing = process.run(compiler.replace("gcc", "objdump"), "-d", path).stdout
    entries = re.findall(r"^(\w+) <(\w+@plt)>:", listing, re.M)
    assert "printf@plt" in dict(entries).values()
    places = [offset_of(path)(int(address, 16)) + 4 for address, _ in entries]
    assert symbolize(path, places).names == [name for _, name in entries]


def test_stripped_code_is_grouped_by_function(symbolize, plain, workdir):
    process.run("strip", plain, "-o", workdir / "bare")
    span = functions(plain)["hidden"]
    places = [offset_of(plain)(address) for address in span]
    answers = symbolize(workdir / "bare", places)
    assert set(answers.names) == {f"bare+{places[0]:#x}"}
    assert answers.places[0]["size"] == len(span)
    assert "it is stripped" in answers.said


def test_a_compressed_symbol_table_inside_a_stripped_file(symbolize, plain, workdir):
    process.run("sh", "-ec", f"""
        objcopy --only-keep-debug {plain} mini; strip -S mini; xz mini
        objcopy -S --add-section .gnu_debugdata=mini.xz {plain} bare""", cwd=workdir)
    answers = symbolize(workdir / "bare", starts(plain, "hidden", "main"), "--names-only")
    assert (answers.names, answers.notes) == (["hidden", "main"], [])


def test_another_build_gives_no_names(symbolize, plain):
    answers = symbolize(plain, starts(plain, "main"), "--id", "12" * 20)
    assert answers.names == [None]
    assert "replaced by another build" in answers.said


def test_for_another_machine_a_file_counts_only_by_its_build_id(symbolize, plain):
    places = starts(plain, "main")
    assert "of another machine" in symbolize(plain, places, "--foreign").said
    assert symbolize(plain, places, "--foreign", "--id", build_id(plain)).names == ["main"]
    assert symbolize(plain, places, "--foreign", "--symfs", "/").names == ["main"]


def test_symfs_stands_for_the_root(symbolize, plain, workdir):
    (workdir / "opt").mkdir()
    shutil.copy(plain, workdir / "opt/far-away")
    places = starts(plain, "main")
    assert "No such file" in symbolize("/opt/far-away", places).said
    assert symbolize("/opt/far-away", places, "--symfs", workdir).names == ["main"]


def test_a_fifo_in_place_of_a_binary_is_not_opened(symbolize, workdir):
    os.mkfifo(workdir / "fifo")
    assert "not a regular file" in symbolize(workdir / "fifo", [0]).said


def test_the_files_of_a_container(symbolize, plain, workdir):
    if process.run("unshare", "-m", "true", status=None).returncode:
        pytest.skip("mount namespaces cannot be made here")
    inside = workdir / "plain"
    script = f"mount -t tmpfs none {workdir} && cp {plain} {inside} && exec {inside} 1"
    with process.start("unshare", "-m", "sh", "-c", script, stdin=-1) as child:
        assert child.stdout.readline() and not inside.exists()
        places = starts(plain, "hidden")
        assert symbolize(inside, places, "--pid", child.pid).names == ["hidden"]
        assert symbolize(inside, places, "--id", build_id(plain)).names == ["hidden"]
        assert symbolize(inside, places).names == [None]


def test_a_deleted_program_that_still_runs(symbolize, plain, workdir):
    copy = Path(shutil.copy(plain, workdir))
    with process.start(copy, 1, stdin=-1) as child:
        child.stdout.readline()
        copy.unlink()
        answers = symbolize(f"{copy} (deleted)", starts(plain, "hidden"), "--pid", child.pid)
    assert answers.names == ["hidden"]


def test_the_vdso(symbolize, workdir):
    mapping = re.search(r"(\w+)-(\w+) .*\[vdso\]", Path("/proc/self/maps").read_text())
    start, end = int(mapping[1], 16), int(mapping[2], 16)
    with open("/proc/self/mem", "rb", buffering=0) as memory:
        memory.seek(start)
        (workdir / "vdso").write_bytes(memory.read(end - start))
    known = functions(workdir / "vdso", "-D")
    place = next(span.start for name, span in known.items() if "clock_getres" in name)
    assert symbolize("[vdso]", [place]).names[0].endswith("clock_getres")
    assert "another kernel" in symbolize("[vdso]", [place], "--id", "12" * 20).said


def test_jit_maps(symbolize, workdir):
    (workdir / "tmp").mkdir()
    (workdir / "tmp/perf-7.map").write_bytes(
        b"1000 20 JS:*old /app/node_modules/@babel/a.js:1\n"
        b"0x0000000000002000 0x0000000000000040 long Main.fib(int)\r\n"
        b"rubbish\n\n"
        b"1000 20 JS:*new /app/node_modules/@babel/a.js:1\n"
        b"3000 10 half a li")
    answers = symbolize("[jit]", [0x101f, 0x1020, 0x2000, 0x3000], "--symfs", workdir, "--pid", 7)
    assert answers.names == [
        "JS:*new /app/node_modules/@babel/a.js:1", None, "long Main.fib(int)", None]
    assert "perf-PID.map" in symbolize("[jit]", [0x1000], "--symfs", workdir, "--pid", 8).said


KALLSYMS = """\
ffffffff81000000 T _text
ffffffff81000000 T startup_64
ffffffff81000100 T __pfx_schedule
ffffffff81000110 T schedule
ffffffff81000200 T _etext
ffffffff82000000 D jiffies
ffffffffc0000000 t ext4_sync\t[ext4]
ffffffffc0000080 t ext4_lookup\t[ext4]
"""


def test_a_copy_of_kallsyms(symbolize, workdir):
    (workdir / "copy").write_text(KALLSYMS)
    places = [0xffffffff81000004, 0xffffffff810001ff, 0xffffffff81000200, 0xffffffffc000007f]
    answers = symbolize("[kernel]", places, "--kallsyms", workdir / "copy")
    assert answers.names == ["startup_64", "schedule", None, "ext4_sync"]
    assert answers.places[3]["module"] == "[ext4]"

    # In another boot the kernel moves as a whole, and its modules land anywhere.
    moved = symbolize("[kernel]", [0xffffffff91000110, places[3]], "--kallsyms", workdir / "copy",
                      "--text", "ffffffff91000000")
    assert moved.names == ["schedule", None]


def test_kallsyms_may_be_in_any_order_and_end_its_lines_either_way(symbolize, workdir):
    chance = random.Random(1)
    starts = [0xffffffff81000000 + 64 * n for n in sorted(chance.sample(range(2000), 300))]
    lines = [f"{start:x} {kind} {prefix}f{n}" for n, start in enumerate(starts)
             for kind, prefix in [("T", ""), ("t", "local_"), ("T", "__")]]
    chance.shuffle(lines)
    (workdir / "copy").write_text("\r\n".join(["", *lines]))
    answers = symbolize("[kernel]", [start - 1 for start in starts], "--kallsyms", workdir / "copy")
    assert answers.names == [None, *(f"f{n}" for n in range(299))]


def test_hidden_addresses_and_other_kernels_give_no_names(symbolize, workdir):
    (workdir / "copy").write_text(re.sub(r"(?m)^\w+", "0" * 16, KALLSYMS))
    place = [0xffffffff81000110]
    assert "kptr_restrict" in symbolize("[kernel]", place, "--kallsyms", workdir / "copy").said
    other = symbolize("[kernel]", place, "--release", "2.6.32")
    assert other.names == [None] and "another kernel" in other.said


def test_the_running_kernel(symbolize):
    listed = {}
    text = Path("/proc/kallsyms").read_text()
    for address, name in re.findall(r"(?m)^(\w+) T ([a-z]\w+)$", text):
        listed.setdefault(int(address, 16), []).append(name)
    if len(listed) < 100:
        pytest.skip("the kernel hides its addresses")
    # The last lies past the end of the code, where the first reading of the list stops.
    places = [*random.Random(1).sample(sorted(listed), 99), max(listed)]
    answers = symbolize("[kernel]", places, "--names-only")
    assert [answer["start"] for answer in answers.places] == places
    assert sum(name in listed[place] for place, name in zip(places, answers.names)) >= 95
