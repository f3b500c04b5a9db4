"""Names, code and packs on arm64, with a kernel that has modules and /proc/kcore."""

import json
import re
import shutil

import pytest

from support.samples import disassemble
from support.static import assert_static
from support.tables import SKYLAKE, intel_tree


@pytest.fixture(scope="module")
def plain(guest):
    return guest.program("symbols/plain.c")


@pytest.fixture(scope="module")
def static_files(guest, session_dir):
    """The static executable, a static workload and a pack of tables, for a root of their own."""
    directory = session_dir / "static-arm64"
    return [shutil.make_archive(directory / "tables", "gztar", intel_tree(directory / "tree")),
            shutil.copy(guest.built("static/tacho"), directory / "tacho-static"),
            guest.program("two_loops.c", "-static")]


@pytest.fixture(scope="module")
def boot(guest, plain, static_files):
    capstone = next(guest.built("sysroot").glob("usr/lib/*/libcapstone.so.[0-9]"))
    return guest.boot({
        "record": "tacho record -o /tmp/perf.data plain 2000000",
        "bare": "tacho annotate -i /tmp/perf.data --format json -o $JSON hidden",
        "annotate": "LD_LIBRARY_PATH=/job tacho annotate -i /tmp/perf.data --format json -o $JSON",
        "kernel": """
            tacho record -o /tmp/dd.data dd if=/dev/zero of=/dev/null bs=64k count=3000
            LD_LIBRARY_PATH=/job tacho annotate -i /tmp/dd.data --format json -o $JSON""",
        "pack": """
            tacho pack -i /tmp/perf.data -o /out/plain.data
            tacho pack -i /tmp/dd.data -o /out/dd.data""",
        "module": r"""
            grep -m1 ' t [a-z].*\[virtio' /proc/kallsyms | tee /tmp/line
            cut -d' ' -f1 /tmp/line | symbolize --names-only '[kernel]'""",
        "top": "tacho top --format json -o $JSON plain 2000000",
        "static": f"""
            mkdir -p /bare/proc /bare/sys
            cp tacho-static two_loops tables.tar.gz /bare
            mount -t proc proc /bare/proc
            mount -t sysfs sys /bare/sys
            bare() {{ HOME=/ chroot /bare /tacho-static "$@"; }}
            bare stat -e instructions:u --format json -o stat.json /two_loops 20
            bare diagnose --format json -o diagnose.json /two_loops 20
            bare record -g /two_loops 20
            bare annotate --format json -o annotate.json first
            bare tables install tables.tar.gz
            bare tables --cpu-id {SKYLAKE}
            cp /bare/*.json /out/steps
            LD_LIBRARY_PATH=/job tacho annotate -i /bare/perf.data --symfs /bare \\
                --format json -o $JSON first""",
    }, files=[plain, capstone, guest.built("tests/symbol/symbolize"), *static_files])


def texts(function):
    return [row["text"] for row in function["instructions"]]


def test_the_listing_has_objdumps_instructions(boot, plain):
    hidden = boot.json("annotate")["functions"][0]
    expected = disassemble(plain, "hidden", objdump="aarch64-linux-gnu-objdump")
    # Capstone 4 does not use the alias.
    assert [text.split()[0].replace("movz", "mov") for text in texts(hidden)] == [
        text.split()[0] for text in expected.values()]
    assert sum(row["percent"] for row in hidden["instructions"] if row["loop"]) > 95


def test_without_capstone_it_says_so(boot):
    result = boot.json("bare")
    assert all(text.startswith(".inst 0x") for text in texts(result["functions"][0]))
    assert any("Capstone" in note["cause"] for note in result["notes"])


def test_the_kernels_code_is_read_from_memory(boot):
    hottest = boot.json("kernel")["functions"][0]
    assert (hottest["dso"], hottest["symbol"]) == ("[kernel.kallsyms]", "__arch_clear_user")
    assert "ret" in texts(hottest)


def test_a_modules_function(boot):
    listed, answer = boot.step("module").stdout.splitlines()[:2]
    assert re.split(r"\s", listed)[2:] == [json.loads(answer)[key] for key in ("name", "module")]


def test_packs_read_the_same_on_this_machine(boot, tacho):
    boot.step("pack")
    here = tacho.json("annotate", "-i", boot.out / "plain.data")["functions"][0]
    assert here["instructions"] == boot.json("annotate")["functions"][0]["instructions"]
    names = [[row["symbol"] for row in result["functions"]] for result in (
        tacho.json("annotate", "-i", boot.out / "dd.data"), boot.json("kernel"))]
    assert names[0] == names[1]


def test_top(boot):
    assert boot.json("top")["profile"][0]["symbol"] == "hidden"


def test_the_static_executable_works_in_an_empty_root(boot, guest):
    assert_static(guest.built("static/tacho"), "AArch64")
    assert re.search(r"^ +intel +V9", boot.step("static").stdout, re.M)
    stat, diagnose, annotate = (json.loads((boot.out / f"steps/{name}.json").read_text())
                                for name in ("stat", "diagnose", "annotate"))
    # Each of the 20 million turns adds or subtracts, and branches; it may also compare.
    assert 40e6 <= stat["counters"][0]["value"] <= 61e6
    assert "first" in json.dumps(diagnose["code"])
    assert texts(annotate["functions"][0]) == texts(boot.json("static")["functions"][0])
    assert texts(annotate["functions"][0])[-1] == "ret"
