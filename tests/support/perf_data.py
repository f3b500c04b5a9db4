"""Small perf.data files with known contents, laid out as perf_event_open(2) says."""

import struct

IP, TID, TIME, READ, CALLCHAIN, CPU, PERIOD, RAW, BRANCHES, IDENTIFIER = (
    1 << bit for bit in (0, 1, 2, 4, 5, 7, 8, 10, 11, 16))
PLAIN = IDENTIFIER | IP | TID | TIME | CPU | PERIOD
HARDWARE, SOFTWARE = 0, 1
KERNEL, USER = 1, 2
IN_KERNEL, IN_USER = 2**64 - 128, 2**64 - 512
KERNEL_START = 0xffffffff81000000
GROUP_WITH_IDS = 1 << 3 | 1 << 2
INHERIT, MARKS_ALL = 1 << 1, 1 << 18


def words(*numbers):
    return struct.pack(f"<{len(numbers)}Q", *numbers)


def padded(text):
    data = text if isinstance(text, bytes) else text.encode()
    return data.ljust(len(data) // 8 * 8 + 8, b"\0")


def string(text):
    return struct.pack("<I", len(padded(text))) + padded(text)


def record(kind, body=b"", misc=0):
    return struct.pack("<IHH", kind, misc, 8 + len(body)) + body


def stored_zstd(data):
    """A zstd frame of one block that is stored as it is (RFC 8878)."""
    return b"\x28\xb5\x2f\xfd\x00\x38" + (len(data) << 3 | 1).to_bytes(3, "little") + data


class Recording:
    """Each record is a microsecond later than the last, unless it is given a time."""

    def __init__(self):
        self.events = []
        self.records = []
        self.time = 10**9

    def event(self, name, fields=0, *, kind=HARDWARE, config=0, flags=0, branch_type=0):
        """Gives its id. `fields` are those beyond PLAIN."""
        attr = struct.pack("<IIQQQQQ24xQ", kind, 128, config, 1000, PLAIN | fields,
                           GROUP_WITH_IDS if fields & READ else 0, MARKS_ALL | flags, branch_type)
        self.events.append((name, attr.ljust(128, b"\0"), fields))
        return len(self.events)

    def _tick(self, time):
        self.time = time or self.time + 1000
        return self.time

    def _add(self, kind, body, misc=USER, time=None):
        self.records.append(record(kind, body + words(0, self._tick(time), 0, 1), misc))

    def name(self, tid, name, pid=None, *, is_exec=False, time=None):
        self._add(3, struct.pack("<II", pid or tid, tid) + padded(name), is_exec << 13, time)

    def map(self, pid, path, start, size=0x10000, offset=0, *, misc=USER, time=None):
        self._add(1, struct.pack("<iiQQQ", pid, max(pid, 0), start, size, offset) + padded(path),
                  misc, time)

    def kernel(self):
        self.map(-1, "[kernel.kallsyms]_text", KERNEL_START, 1 << 24, KERNEL_START, misc=KERNEL)

    def fork(self, parent, pid, tid=None):
        self._add(7, struct.pack("<IIIIQ", pid, parent, tid or pid, parent, self.time), 0)

    def exit(self, pid, tid=None):
        self._add(4, struct.pack("<IIIIQ", pid, 1, tid or pid, 1, self.time), 0)

    def lose(self, count):
        self._add(2, words(1, count), 0)

    def end_round(self):
        self.records.append(record(68))

    def sample(self, tid, *stack, pid=None, event=1, period=1000, cpu=0, time=None, counts=None,
               raw=b"", branches=()):
        """`stack` is innermost first, and `counts` the running totals by id."""
        fields = self.events[event - 1][2]
        body = (words(event, stack[0]) + struct.pack("<II", pid or tid, tid)
                + words(self._tick(time), cpu, period))
        if fields & READ:
            body += words(len(counts), *(n for pair in counts.items() for n in pair[::-1]))
        if fields & CALLCHAIN:
            kernel = [address for address in stack if address >= KERNEL_START]
            user = stack[len(kernel):]
            chain = [*([IN_KERNEL, *kernel] if kernel else []), *([IN_USER, *user] if user else [])]
            body += words(len(chain), *chain)
        if fields & RAW:
            body += struct.pack("<I", len(padded(raw)) + 4) + padded(raw) + bytes(4)
        if fields & BRANCHES:
            body += words(len(branches), *(n for branch in branches for n in branch))
        self.records.append(record(9, body, KERNEL if stack[0] >= KERNEL_START else USER))

    def compress(self, piece, *, aligned=False):
        """Packs the records so far, and cuts the stream every `piece` bytes."""
        stream = stored_zstd(b"".join(self.records))
        pieces = [stream[at:at + piece] for at in range(0, len(stream), piece)]
        self.records = [record(83, words(len(part)) + padded(part)) if aligned else record(81, part)
                        for part in pieces]

    def _names(self):
        return struct.pack("<II", len(self.events), 128) + b"".join(
            attr + struct.pack("<I", 1) + string(name) + words(number + 1)
            for number, (name, attr, _) in enumerate(self.events))

    @property
    def data_offset(self):
        return 104 + len(self.events) * (8 + 144)

    def file(self, *, finished=True):
        count, data = len(self.events), b"".join(self.records)
        header = b"PERFILE2" + words(104, 144, 104 + 8 * count, 144 * count, self.data_offset,
                                     len(data) * finished, 0, 0, 1 << 12, 0, 0, 0)
        attrs = b"".join(attr + words(104 + 8 * number, 8)
                         for number, (_, attr, _) in enumerate(self.events))
        names = words(self.data_offset + len(data) + 16, len(self._names())) + self._names()
        return header + words(*range(1, count + 1)) + attrs + data + names * finished

    def pipe(self):
        attrs = [record(64, attr + words(number + 1))
                 for number, (_, attr, _) in enumerate(self.events)]
        return b"".join([b"PERFILE2", words(16), *attrs, record(80, words(12) + self._names()),
                         *self.records])
