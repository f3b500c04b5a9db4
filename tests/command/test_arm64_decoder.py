"""The arm64 decoder against objdump: on all of libc, and on random loads, stores and atomics."""

import random
import re
import struct
from collections import namedtuple
from pathlib import Path

import pytest

from support import host, process
from support.paths import BUILD

LIBC = Path("/usr/aarch64-linux-gnu/lib/libc.so.6")
NONE, PC, SP = 0xff, 0xfe, 31
LOAD, STORE, ATOMIC = 1, 2, 4
SIZES = {"b": 1, "h": 2, "w": 4, "s": 4, "x": 8, "d": 8, "q": 16}

Decoded = namedtuple("Decoded", "op size base index shift width displacement step opaque "
                                "written flow target")
Listed = namedtuple("Listed", "address word name operands")

ATOMICS = re.compile(r"(ld|st)(add|clr|eor|set|[su]max|[su]min)|swp|cas|lda?x[rp]|stl?x[rp]")
# They touch no data, or only tags; or they move whole blocks, in steps that the CPU chooses.
IGNORED = re.compile(r"prf|(ld|st)z?2?gm?$|(ld|st)64b|cpy|set[gpme]|rprfm")
ADDRESS = re.compile(r"\[(x\d+|sp)(?:, ([^\]]*))?\](!)?(?:, (\S+))?$")


def listing(*args):
    text = process.run(host.require_tool("aarch64-linux-gnu-objdump"), *args).stdout
    rows = re.findall(r"(?m)^ *(\w+):\t(\w{8}) \t(\S+)\t?(.*?)(?://|<|$)", text)
    distinct = {word: Listed(int(address, 16), word, name, operands.strip())
                for address, word, name, operands in rows if name != ".inst"}
    return list(distinct.values())


def decode(instructions):
    lines = "".join(f"{each.address:x} {each.word}\n" for each in instructions)
    output = process.run(BUILD / "tests/isa/decode-arm64", input=lines).stdout
    return [Decoded(*map(int, line.split())) for line in output.splitlines()]


def number(register):
    return NONE if register.endswith("zr") else SP if register.endswith("sp") else int(register[1:])


def touches_memory(listed):
    return re.match(r"ld|st|swp|cas", listed.name) and not IGNORED.match(listed.name)


def list_size(listed):
    """Of "{v0.4s-v3.4s}" or "{v1.b, v2.b}[3]"."""
    first, last = (int(n) for n in re.findall(r"v(\d+)", listed.operands)[:1]
                   + re.findall(r"v(\d+)", listed.operands)[-1:])
    lanes, kind = re.search(r"\.(\d*)(\w)", listed.operands).groups()
    elements = 1 if listed.name[-1] == "r" else int(lanes or 1)
    return ((last - first) % 32 + 1) * SIZES[kind] * elements


def expected_size(listed):
    name, data = listed.name, listed.operands.split("[")[0].split(", ")
    if listed.operands.startswith("{v"):
        return list_size(listed)
    if name in ("ldpsw", "stgp"):
        return 8 if name == "ldpsw" else 16
    if name != "ldrab" and re.search(r"(sw|b|h)$", name):
        return SIZES[name[-1]]
    register = data[1] if re.match(r"stl?x[rp]", name) else data[0]
    return SIZES[register[0]] * (2 if re.match(r"casp|(ld|st)(n|a?x|lx)?p$", name) else 1)


def expected_address(listed):
    """(base, index, shift, width, displacement, step)"""
    found = ADDRESS.search(listed.operands)
    if not found:
        target = int(listed.operands.split(", ")[-1], 16)
        return PC, NONE, 0, 0, target - (target >> 63 << 64), 0
    base, inside, pre, post = found.groups()
    if post or not inside:
        return number(base), NONE, 0, 0, 0, int(post[1:], 0) if post and post[0] == "#" else 0
    if inside[0] == "#":
        offset = int(inside[1:], 0)
        return number(base), NONE, 0, 0, offset, offset if pre else 0
    index, extend, shift = re.match(r"(\w+)(?:, (\w+)(?: #(\d+))?)?", inside).groups()
    if number(index) == NONE:
        return number(base), NONE, 0, 0, 0, 0
    return number(base), number(index), int(shift or 0), {"uxtw": 1, "sxtw": 2}.get(extend, 0), 0, 0


def check_access(listed, ours):
    name, operands = listed.name, listed.operands
    assert ours.op == (ATOMIC if ATOMICS.match(name) else LOAD if name[0] == "l" else STORE)
    scalable = re.match(r"\{?[zp]\d", operands)
    assert ours.opaque == ("mul vl" in operands or name.startswith("ldra"))
    if not ours.opaque:
        assert ours[2:8] == expected_address(listed)
        assert ours.size == (0 if scalable else expected_size(listed))


def expected_writes(listed):
    """The general registers that it certainly writes, but for a base."""
    name = listed.name
    registers = re.findall(r"\b[wx]\d+\b", listed.operands.split("[")[0])
    if not re.match(r"[wx](\d|zr)", listed.operands) or re.match(
            r"c?cm[pn]$|tst|[ct]bn?z|bl?r|ret|st(?!l?x)", name) or IGNORED.match(name):
        return set()
    first = listed.operands.split(", ")[:2]
    written = first if re.match(r"casp|ld(n|a?x)?p(sw)?$", name) else (
        first[1:] if re.match(r"swp|ld(add|clr|eor|set|[su]m)", name) else first[:1])
    return {number(register) for register in written if register in registers}


def check(instructions):
    """Gives how many of them touch memory."""
    wrong = []
    for listed, ours in zip(instructions, decode(instructions), strict=True):
        try:
            if touches_memory(listed):
                check_access(listed, ours)
            else:
                assert ours.op == 0
            assert all(ours.written >> register & 1 for register in expected_writes(listed))
            if re.match(r"bl?$|b\.|[ct]bn?z", listed.name):
                assert ours.target == int(listed.operands.split(", ")[-1], 16)
        except AssertionError:
            wrong.append((listed, ours))
    assert wrong[:8] == []
    return sum(1 for listed in instructions if touches_memory(listed))


def test_all_of_libc():
    if not LIBC.exists():
        pytest.skip("libc6-arm64-cross is not installed")
    assert check(listing("-d", LIBC)) > 10000


def test_random_loads_stores_and_atomics(tmp_path):
    chance = random.Random(6)
    # The whole group; then the classes that have few of its words: atomic, exclusive, structure.
    classes = [(0x0a000000, 0x08000000), (0x3f200c00, 0x38200000), (0x3f007c00, 0x08007c00),
               (0x3f1f7c00, 0x081f7c00), (0xbe000000, 0x0c000000), (0xbe1f0000, 0x0c1f0000)]
    words = [chance.getrandbits(32) & ~mask | bits for mask, bits in classes for _ in range(3000)]
    (tmp_path / "code").write_bytes(struct.pack(f"<{len(words)}I", *words))
    instructions = listing("-D", "-b", "binary", "-m", "aarch64", tmp_path / "code")
    assert check(instructions) > 8000
    assert {"ldaddal", "swpl", "casal", "caspa", "ldaxr", "stlxp", "ldapr", "ld4r"} <= {
        listed.name for listed in instructions}
