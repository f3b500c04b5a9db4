"""tacho pack: a recording must read the same once all that it names has gone."""

import shutil

import pytest

from support import perf_data, process
from support.paths import PROGRAMS
from support.samples import Calls, Samples


@pytest.fixture
def machine(workdir):
    """A directory with a stripped program, its debug file and its source; and a recording."""
    directory = workdir / "machine"
    directory.mkdir()
    shutil.copy(PROGRAMS / "symbols/plain.c", directory)
    process.run("gcc", "-O2", "-g", "plain.c", "-o", "plain", cwd=directory)
    calls = Calls(directory / "plain")
    process.run("sh", "-ec", """objcopy --only-keep-debug plain plain.debug
        objcopy -S --add-gnu-debuglink=plain.debug plain""", cwd=directory)
    samples = calls.fill(Samples(directory / "plain", stacks=True))

    (directory / "kallsyms").write_text(
        "ffffffff81000000 T _text\nffffffff81000100 T packed_call\nffffffff81000200 T _etext\n")
    samples.recording.kernel()
    samples.recording.sample(7, perf_data.KERNEL_START + 0x110)
    samples.save(workdir / "perf.data")
    return directory


def test_it_reads_the_same_without_the_files(tacho, machine, workdir):
    kallsyms = ("--kallsyms", machine / "kallsyms")
    before = tacho.json("annotate", *kallsyms)["functions"]
    assert {"hidden", "packed_call"} <= {row["symbol"] for row in before}
    assert "1  source files" in tacho("pack", *kallsyms).stdout
    shutil.rmtree(machine)
    assert "hidden" not in tacho("report").stdout
    assert tacho.json("annotate", "-i", "perf.data.packed")["functions"] == before
    assert (workdir / "perf.data.packed").stat().st_mode & 0o777 == 0o600

    # Packing it again takes the files from the pack, and adds nothing.
    packed = (workdir / "perf.data.packed").read_bytes()
    tacho("pack", "-i", "perf.data.packed", "-o", "perf.data.packed")
    assert (workdir / "perf.data.packed").read_bytes() == packed


def test_perf_reads_it_as_before(tacho, perf, machine):
    tacho("pack")
    expected = perf("script", "-F", "tid,ip").stdout
    assert expected and perf("script", "-F", "tid,ip", "-i", "perf.data.packed").stdout == expected


def test_the_source_can_be_left_out(tacho, machine):
    tacho("pack", "--no-source")
    shutil.rmtree(machine)
    source = tacho.json("annotate", "-i", "perf.data.packed")["functions"][0]["source"]
    assert source and {row["text"] for row in source} == {None}


def test_jit_maps_are_packed(tacho, workdir):
    (workdir / "tmp").mkdir()
    (workdir / "tmp/perf-7.map").write_text("70000000 100 JS:*render app.js:1\n")
    recording = perf_data.Recording()
    recording.event("cycles")
    recording.map(7, "//anon", 0x7000_0000)
    recording.sample(7, 0x7000_0010)
    (workdir / "perf.data").write_bytes(recording.file())
    tacho("pack", "--symfs", workdir)
    assert "JS:*render app.js:1" in tacho("report", "-i", "perf.data.packed").stdout


def test_damage_to_the_pack_is_named_and_loses_no_sample(tacho, machine, workdir):
    tacho("pack")
    shutil.rmtree(machine)
    packed = bytearray((workdir / "perf.data.packed").read_bytes())
    packed[(workdir / "perf.data").stat().st_size + 100] ^= 0xff
    (workdir / "perf.data").write_bytes(packed)
    result = tacho.json("report")
    assert result["events"][0]["samples"] == 101
    assert any("packed with the recording cannot be read" in note["summary"]
               for note in result["notes"])


def test_what_cannot_be_packed_or_written_leaves_nothing(tacho, workdir):
    recording = perf_data.Recording()
    recording.event("cycles")
    recording.sample(7, 0x1000)
    for contents in (recording.pipe(), recording.file(finished=False)):
        (workdir / "perf.data").write_bytes(contents)
        assert "cannot pack perf.data" in tacho("pack", status=125).stderr
    (workdir / "perf.data").write_bytes(recording.file())
    assert "cannot write no/where" in tacho("pack", "-o", "no/where", status=125).stderr
    assert [path.name for path in workdir.iterdir()] == ["perf.data"]
