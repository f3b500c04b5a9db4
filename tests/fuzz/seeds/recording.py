import struct

from support import perf_data
from support.perf_data import BRANCHES, CALLCHAIN, KERNEL_START, RAW, READ, record, words

CODE = 0x400000


def everything():
    made = perf_data.Recording()
    made.event("cycles", CALLCHAIN | READ)
    made.event("instructions", config=1)
    made.event("offcpu-time", CALLCHAIN | RAW, kind=perf_data.SOFTWARE, config=10)
    made.event("branches", CALLCHAIN | BRANCHES, config=4, branch_type=1 << 11)
    made.kernel()
    made.name(7, "app", is_exec=True)
    made.map(7, "/bin/app", CODE)
    made.map(7, "//anon", CODE + 0x100, 0x100)
    made.fork(7, 8)
    made.sample(7, KERNEL_START + 8, CODE + 1, CODE + 0x101, counts={1: 100, 2: 50})
    made.end_round()
    made.sample(8, CODE, CODE + 9, event=3, raw="futex lock")
    made.sample(8, CODE, event=4, branches=[(CODE + 4, CODE + 0x104, 1)])
    made.lose(3)
    made.exit(8)
    return made


def with_recorders_records():
    made = everything()
    made.records += [
        record(70, words(4, 1)), record(79, words(1, 2, 3)),
        record(71, words(16, 0, 0) + struct.pack("<4I", 0, 7, 1, 0)) + bytes(16),
        record(66, words(8)) + bytes(8), record(78, words(2, 1) + b"renamed\0"),
        record(65, words(0) + b"old\0\0\0\0\0"),
        record(67, bytes(28) + b"/bin/app\0\0\0\0", misc=2),
        record(80, words(6) + perf_data.string("x86_64")),
        record(80, words(250) + perf_data.string('{"schema":1,"command":"record","run":{}}')),
    ]
    return made


def with_stack_copy():
    """One sample with the frame, stack and instruction pointers and a copy of the stack."""
    attr = struct.pack("<IIQQQ48xQI", 0, 128, 0, 1, 1 | 2 | 1 << 12 | 1 << 13, 0x1c0, 32)
    sample = words(CODE, 7 << 32 | 7, 2, 0x7008, 0x7000, CODE, 32, 0, 0x7018, CODE + 9, 0, 32)
    return b"".join([
        b"PERFILE2", words(16), record(64, attr.ljust(128, b"\0")),
        record(80, words(6) + perf_data.string("x86_64")),
        record(10, words(7 << 32 | 7, CODE, 4096, 0, 20, 1, 2, 5) + b"/bin/a\0\0", 2 | 1 << 14),
        record(9, sample, misc=2)])


def seeds():
    yield everything().file()
    yield everything().file(finished=False)
    yield everything().file()[:-300]
    yield with_recorders_records().pipe()
    yield with_recorders_records().pipe() + b"\0"
    yield with_stack_copy()
    for aligned in (False, True):
        made = everything()
        made.compress(200, aligned=aligned)
        yield made.pipe()
