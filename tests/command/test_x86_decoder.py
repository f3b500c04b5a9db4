"""The x86-64 decoder against Zydis, field by field: see tests/isa/compare_x86.c."""

import platform

import pytest

from support import host, process
from support.paths import BUILD

# Where tacho is right to differ, by field and mnemonic.
BETTER = {
    # Zydis 4.0 forgets that these step rsi and rdi.
    *(("more-registers", stem + size)
      for stem in ("cmps", "scas", "ins", "outs") for size in "bwdq"),
    ("access", "cldemote"),  # a hint, like a prefetch
    # The index of a tile is a stride, so the operand is only where it starts.
    *(("opaque", name) for name in ("tileloadd", "tileloaddt1", "tilestored")),
}
# Of these, tacho assumes that they change more registers than some of them do.
CAUTIOUS = {"AMD_INVLPGB", "CET", "CLZERO", "MCOMMIT", "MONITOR", "MONITORX",
            "PADLOCK", "RDPRU", "SERIALIZE", "SGX", "SGX_ENCLV", "SMAP", "SMX", "SNP", "SVM", "TDX",
            "TSX_LDTRK", "UINTR", "VMFUNC", "VTX"}
# After a 66 prefix these have the 8087's shorter layouts, which no 64-bit program uses.
OLD_LAYOUTS = {"fldenv", "fnstenv", "fnsave", "frstor"}


def is_expected(field, mnemonic, extension, code):
    return ((field, mnemonic) in BETTER
            or (field == "more-registers" and extension in CAUTIOUS)
            or (field == "size" and mnemonic in OLD_LAYOUTS and 0x66 in bytes.fromhex(code))
            or extension.startswith("KNC"))  # the first Xeon Phi, which was no x86-64


def compare(*args, **options):
    """How many instructions were compared. It fails on an unexpected difference."""
    *lines, count = process.run(BUILD / "tests/isa/compare-x86", *args,
                                **options).stdout.splitlines()
    assert [line for line in lines if not is_expected(*line.split())][:20] == []
    return int(count)


def test_every_opcode_in_every_encoding():
    assert compare("opcodes") > 100_000


def test_random_bytes():
    assert compare("random", 500_000) > 200_000


@pytest.mark.skipif(platform.machine() != "x86_64", reason="the libraries are not x86-64's")
@pytest.mark.parametrize("name", ["libc.so.6", "libm.so.6", "libstdc++.so.6", "libcrypto.so.3"])
def test_the_code_of_a_library(workdir, name):
    library = process.run("gcc", f"-print-file-name={name}").stdout.strip()
    process.run(host.require_tool("objcopy"), "-O", "binary", "-j", ".text", library,
                workdir / "code")
    with open(workdir / "code", "rb") as code:
        assert compare("code", stdin=code) > 50_000
