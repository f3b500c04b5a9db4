"""How tacho report reads perf.data, on files whose contents are known."""

import json
import random
import re
import struct
from collections import Counter
from pathlib import Path

import pytest

from support import perf_data
from support.access_data import SpeRecording, server
from support.perf_data import CALLCHAIN, KERNEL_START, Recording, record, words
from support.results import notes
from support.samples import Calls, Samples

CODE = 0x400000


def simple(samples=20):
    made = Recording()
    made.event("cycles", CALLCHAIN)
    made.kernel()
    made.name(7, "app", is_exec=True)
    made.map(7, "/bin/app", CODE)
    for i in range(samples):
        made.sample(7, KERNEL_START + 8 if i % 4 == 0 else CODE + i, CODE + 0x100)
    return made


def report(tacho, data, *args):
    (tacho.cwd / "perf.data").write_bytes(data)
    return tacho.json("report", "--symfs", ".", "--no-children", *args)


def samples_by(result, *keys):
    return {" ".join(str(row[key]) for key in keys): row["samples"] for row in result["profile"]}


def test_perf_reads_the_test_files_alike(tacho, perf):
    result = report(tacho, simple().file(), "--sort", "dso")
    assert samples_by(result, "dso") == {"app": 15, "[kernel.kallsyms]": 5}
    assert perf("script", "-G", "-F", "comm").stdout.split() == ["app"] * 20


@pytest.mark.parametrize("piece, aligned", [(7, False), (100, True), (60000, False)])
def test_compressed_records_may_be_cut_anywhere(tacho, piece, aligned):
    made = simple()
    made.compress(piece, aligned=aligned)
    assert samples_by(report(tacho, made.file(), "-s", "comm"), "comm") == {"app": 20}


def test_a_pipe_is_read_from_standard_input(tacho):
    made = simple(3000)
    made.records.insert(9, record(71, words(300000, 0, 0, 0, 0)) + bytes(300000))
    text = made.pipe().decode(errors="surrogateescape")
    result = tacho.json("report", "-i", "-", "-s", "comm", input=text)
    assert (result["events"][0]["event"], result["events"][0]["samples"]) == ("cycles", 3000)
    assert "hardware trace were skipped" in notes(result)


def test_spe_operations_are_samples(tacho, workdir):
    accesses = server(2000)
    SpeRecording().accesses(accesses, in_round=300).save(workdir / "perf.data")
    result = tacho.json("report", "--sort", "cpu")
    assert samples_by(result, "cpu") == Counter(str(access.cpu) for access in accesses)
    assert result["sampling"]["samples"] == 2000 and "skipped" not in notes(result)
    assert tacho("script", "-F", "ip").stdout.split() == [f"{one.ip:x}" for one in accesses]
    assert tacho.json("report", "--time", "0%-50%")["events"][0]["samples"] == 1000


def test_unknown_records_are_skipped(tacho):
    made = simple()
    made.records[5:5] = [record(60, bytes(24)), record(4000, bytes(8))]
    assert report(tacho, made.file())["sampling"]["samples"] == 20


def test_an_unfinished_file_is_salvaged(tacho):
    result = report(tacho, simple().file(finished=False)[:-5])
    assert result["events"][0]["samples"] == 19
    assert "unfinished" in notes(result)


@pytest.mark.parametrize("damage", [
    struct.pack("<IHH", 9, 0, 0),
    record(9, words(1, CODE, 7, 1, 0, 1, 2**61)),
    record(71, words(2**63, 0, 0, 0, 0)),
    record(81, b"no zstd!"),
], ids=["no size", "endless call chain", "endless trace", "bad compression"])
def test_damage_gives_what_is_intact_and_its_offset(tacho, damage):
    made = simple()
    made.records.insert(13, damage)
    result = report(tacho, made.file())
    offset = made.data_offset + len(b"".join(made.records[:13]))
    assert (result["events"][0]["samples"], result["recording"]["damaged_at"]) == (10, offset)
    assert f"offset {offset}" in notes(result)


def test_a_file_that_unpacks_out_of_all_proportion_is_damaged(tacho):
    block_of_eights = (0x20000 << 3 | 1 << 1).to_bytes(3, "little") + b"\x08"
    made = simple()
    made.records.append(record(81, b"\x28\xb5\x2f\xfd\x00\x38" + block_of_eights * 16000))
    assert "impossible size" in notes(report(tacho, made.file()))


@pytest.mark.parametrize("data, message", [
    (b"", "it is empty"),
    (b"#!/bin/sh\necho this is a script\n", "not a recording"),
    (b"2ELIFREP" + bytes(200), "big-endian"),
    (b"PERFILE2" + words(104) + bytes(200), "header is damaged"),
    (b"PERFILE2" + words(104, 144, 104, 144 << 40) + bytes(200), "damaged at offset"),
    (b"PERFILE2" + words(16), "names no event"),
])
def test_what_is_no_recording_is_refused(tacho, data, message):
    (tacho.cwd / "perf.data").write_bytes(data)
    assert message in tacho("report", status=125).stderr


def test_a_missing_recording_says_how_to_make_one(tacho):
    assert "tacho record" in tacho("report", status=125).stderr


def test_the_output_may_not_be_the_input(tacho):
    (tacho.cwd / "perf.data").write_bytes(simple().file())
    tacho("report", "-o", "./perf.data", status=125)
    assert (tacho.cwd / "perf.data").read_bytes() == simple().file()


def test_records_are_taken_in_order_of_time(tacho):
    """Four CPUs' rings are written one after another, while the library keeps being replaced."""
    chance, made, expected = random.Random(1), simple(0), {}
    time = made.time
    for _ in range(20):
        moments = []
        for library in (f"lib{chance.randrange(5)}" for _ in range(10)):
            moments += [(chance.randrange(4), time + 1, library),
                        (chance.randrange(4), time + 2, None)]
            expected[library] = expected.get(library, 0) + 1
            time += 2
        for cpu, moment, library in sorted(moments):
            if library:
                made.map(7, f"/{library}", CODE, time=moment)
            else:
                made.sample(7, CODE, cpu=cpu, time=moment)
        made.end_round()
    assert samples_by(report(tacho, made.file(), "-s", "dso"), "dso") == expected


def test_processes_are_followed_through_fork_exec_and_exit(tacho):
    made = simple(0)
    made.fork(7, 8)
    made.sample(8, CODE)
    made.name(8, "child", is_exec=True)
    made.sample(8, CODE)
    made.map(8, "/bin/child", CODE)
    made.sample(8, CODE)
    made.fork(7, 7, tid=9)
    made.exit(7)
    made.sample(9, CODE, pid=7)
    made.lose(5)
    result = report(tacho, made.file(), "-s", "tid,comm,dso")
    assert samples_by(result, "tid", "comm", "dso") == {
        "8 app app": 1, "8 child [unknown]": 1, "8 child child": 1, "9 app app": 1}
    assert result["sampling"]["lost_samples"] == 5


def test_kallsyms_names_another_boots_kernel(tacho):
    (tacho.cwd / "kallsyms").write_text(
        "ffffffff91000000 T _text\nffffffff91000004 T do_work\nffffffff91000100 T _etext\n")
    result = report(tacho, simple().file(), "--kallsyms", "kallsyms", "-s", "sym")
    assert samples_by(result, "symbol") == {"None": 15, "do_work": 5}
    assert result["events"][0]["named_percent"] == 25


def test_the_recorders_own_account_is_repeated(tacho):
    account = {"schema": 1, "command": "record", "sampling": {"sampled_percent": 40.0},
               "notes": [{"summary": "Kernel code was not sampled."}]}
    made = simple()
    made.records.append(record(80, words(250) + perf_data.string(json.dumps(account))))
    (tacho.cwd / "perf.data").write_bytes(made.pipe())
    text = tacho("report").stdout
    assert "standing for 40.0%" in text and "Kernel code was not sampled" in text


@pytest.mark.parametrize("args, named", [([], False), (["--symfs", "/"], True)])
def test_an_unknown_machines_library_is_not_taken_for_ours(tacho, workdir, args, named):
    maps = Path("/proc/self/maps").read_text()
    libc = re.search(r"/\S*/libc\.so\.6", maps)[0]
    made = perf_data.Recording()
    made.event("cycles")
    made.map(7, libc, 0x10000000, 1 << 20)
    made.sample(7, 0x10000000 + 0x80000)
    (workdir / "perf.data").write_bytes(made.file())
    result = tacho.json("report", *args)
    assert bool(result["profile"][0]["symbol"]) == named


def test_an_unknown_machines_kernel_is_not_taken_for_ours(tacho, workdir):
    start = perf_data.KERNEL_START + 0x1000  # where no kernel starts
    made = perf_data.Recording()
    made.event("cycles")
    made.map(-1, "[kernel.kallsyms]_stext", start, 1 << 24, start, misc=perf_data.KERNEL)
    made.sample(7, start + 0x300000)
    (workdir / "perf.data").write_bytes(made.file())
    assert tacho.json("report")["profile"][0]["symbol"] is None


@pytest.mark.parametrize("bit, said", [(19, "perf stat record"), (24, "--threads")])
def test_files_of_perfs_that_hold_no_samples_are_named(tacho, workdir, bit, said):
    made = perf_data.Recording()
    made.event("cycles")
    data = made.file(finished=False)
    (workdir / "perf.data").write_bytes(data[:72] + perf_data.words(1 << bit) + data[80:])
    assert said in tacho("report", status=125).stderr


def test_a_guests_build_id_is_not_the_hosts(tacho, program, workdir):
    plain = program("symbols/plain.c")
    for mode, is_named in ((2, False), (5, True)):
        samples = Samples(plain, stacks=True)
        samples.recording.records.insert(0, perf_data.record(
            67, bytes(4) + 24 * b"\1" + perf_data.padded(str(plain)), mode))
        (workdir / "perf.data").write_bytes(Calls(plain).fill(samples).recording.pipe())
        assert ("hidden" in tacho("report").stdout) == is_named
