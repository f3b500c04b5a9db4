"""
Recordings of data accesses as SPE, PEBS and IBS would make them, from Arm's manual and
<linux/perf_event.h>. perf reads them too.

usage: python3 -m support.access_data OPERATIONS FILE, for an SPE recording of a busy server
"""

import random
import struct
import sys
from pathlib import Path
from typing import NamedTuple

from support.perf_data import USER, Recording, padded, record, string, words

ADDRESS, WEIGHT, DATA_SOURCE, PHYSICAL = 1 << 3, 1 << 14, 1 << 15, 1 << 19
EXACT_IP, SWITCH_OUT, MAPS_DATA = 1 << 14, 1 << 13, 1 << 13
RAW, SPE_PMU, IBS_PMU = 4, 9, 11
NEOVERSE_N1, KUNPENG_920, KUNPENG_HIP12 = (
    f"{midr:#018x}" for midr in (0x410fd0c0, 0x481fd010, 0x480fd060))

PID, CODE, HEAP, CPUS = 100, 0x400000, 0x10000000, 4
BLOCK = 1 << 27  # of physical memory: the even ones are on node 0, the odd ones on node 1


class Access(NamedTuple):
    cpu: int  # it runs thread PID + cpu
    ip: int
    address: int
    served: str = "l1"  # or l2, l3, peer, dram, remote; or store
    latency: int = 5
    tlb_miss: bool = False
    physical: int = 0


def data_source(access, *, with_bits=True):
    """Intel's driver sets a level's bit and its number; AMD's newer levels have only a number."""
    bit, number, snoop = {
        "l1": (0x08, 1, 0x02), "l2": (0x20, 2, 0x02), "l3": (0x40, 3, 0x02),
        "peer": (0x40, 3, 0x10), "dram": (0x80, 13, 0x08), "remote": (0x100, 13, 0x08),
        "store": (0x08, 1, 0x01),
    }[access.served]
    return ((4 if access.served == "store" else 2) | (bit | 2 if with_bits else 1) << 5
            | snoop << 19 | (0x14 if access.tlb_miss else 0x0a) << 26 | number << 33
            | (access.served == "remote") << 37)


SPE_EVENTS = {"l1": 0, "store": 0, "l2": 0x8, "l3": 0x108, "peer": 0x108, "dram": 0x308,
              "remote": 0x708}
SPE_SOURCES = {
    NEOVERSE_N1: {"l1": 0, "l2": 8, "l3": 11, "peer": 12, "dram": 14, "remote": 14},
    KUNPENG_HIP12: {"l1": 18, "l2": 16, "l3": 2, "peer": 3, "dram": 8, "remote": 9},
    KUNPENG_920: {},
}


def spe_packets(access, ticks=None, *, context=None, cpu_id=NEOVERSE_N1):
    events = 0x16 | SPE_EVENTS[access.served] | access.tlb_miss << 5
    source = SPE_SOURCES[cpu_id].get(access.served)
    return b"".join([
        struct.pack("<BQ", 0xb0, access.ip | 1 << 63),
        b"" if context is None else struct.pack("<BI", 0x65, context),
        struct.pack("<BBBHBHBHBQ", 0x49, access.served == "store", 0x52, events, 0x99, 2, 0x98,
                    access.latency, 0xb2, access.address),
        struct.pack("<BQ", 0xb3, access.physical | 1 << 63) if access.physical else b"",
        b"" if source is None else struct.pack("<BB", 0x43, source),
        b"\x01" if ticks is None else struct.pack("<BQ", 0x71, ticks),
    ])


class AccessRecording(Recording):
    """A process with a thread on each CPU of two nodes, its code, and a heap."""

    def __init__(self, architecture, cpu_id, program="/srv/app", line_size=64):
        super().__init__()
        nodes = b"".join(struct.pack("<IQQ", node, 1 << 20, 1 << 19) + string(cpus)
                         for node, cpus in enumerate(["0-1", "2-3"]))
        blocks = b"".join(words(node, 64, 64, 0x5555555555555555 << node) for node in (0, 1))
        self.features = {
            4: string("6.1.0"), 6: string(architecture), 7: struct.pack("<II", CPUS, CPUS),
            9: string(cpu_id), 14: struct.pack("<I", 2) + nodes, 22: words(1, BLOCK, 2) + blocks,
            20: (struct.pack("<6I", 1, 1, 1, line_size, 64, 8) + string("Data") + string("32K")
                 + string("0")),
        }
        self.name(PID, "app", is_exec=True)
        self.map_memory(PID, str(program), CODE, 0x100000, protection=5)
        self.map_memory(PID, "[heap]", HEAP, 1 << 32)
        for cpu in range(1, CPUS):
            self.fork(PID, PID, PID + cpu)

    def map_memory(self, pid, path, start, size, *, protection=3, inode=0, shared=False):
        body = struct.pack("<IIQQQIIQQII", pid, pid, start, size, 0, 0, 1, inode, 0, protection,
                           1 if shared else 2)
        self._add(10, body + padded(path), USER | (0 if protection & 4 else MAPS_DATA))

    def add_about(self, kind, body, cpu, tid, misc=0, time=None):
        trailer = struct.pack("<II", PID, tid) + words(self._tick(time), cpu, 1)
        self.records.append(record(kind, body + trailer, misc))

    def file(self):
        """In place of the one feature that it has there."""
        plain = super().file()
        end = self.data_offset + sum(map(len, self.records))
        features = dict(sorted({**self.features, 12: self._names()}.items()))
        at, table = end + 16 * len(features), b""
        for contents in features.values():
            table += words(at, len(contents))
            at += len(contents)
        bits = sum(1 << bit for bit in features).to_bytes(32, "little")
        return plain[:72] + bits + plain[104:end] + table + b"".join(features.values())

    def save(self, path):
        Path(path).write_bytes(self.file())
        return path


class SampledRecording(AccessRecording):
    def __init__(self, hardware, **options):
        amd = hardware == "ibs"
        super().__init__("x86_64", "AuthenticAMD,25,17,1" if amd else "GenuineIntel,6,85,4",
                         **options)
        fields = ADDRESS | WEIGHT | DATA_SOURCE | PHYSICAL
        for name in ["ibs_op//"] if amd else ["cpu/mem-loads,ldlat=30/P", "cpu/mem-stores/P"]:
            self.event(name, fields, kind=IBS_PMU if amd else RAW, flags=0 if amd else 2 << 15)

    def access(self, access, pid=PID, source=None):
        event = len(self.events) if access.served == "store" else 1
        self.records.append(record(9, words(event, access.ip) + struct.pack(
            "<II", pid, pid + access.cpu) + words(
            self._tick(None), access.address, access.cpu, 1000, access.latency,
            source or data_source(access), access.physical), USER | EXACT_IP))

    def accesses(self, accesses):
        for access in accesses:
            self.access(access)
        return self


class SpeRecording(AccessRecording):
    """A tick of its counter is 2 ns. Threads are known by `owners`: contexts or switches."""

    def __init__(self, cpu_id=NEOVERSE_N1, owners="contexts", timed=True, **options):
        super().__init__("aarch64", cpu_id, **options)
        self.cpu_id, self.owners, self.timed = cpu_id, owners, timed
        self.offsets = [0] * CPUS
        self.event("arm_spe_0//", DATA_SOURCE, kind=SPE_PMU, config=timed)
        self.records[:0] = [record(79, words(4, 32, 0, 0, 0, 1)), record(70, words(4, SPE_PMU, 1))]
        for cpu in range(CPUS if owners == "switches" else 0):
            self.add_about(14, b"", cpu, PID + cpu)

    def trace(self, cpu, payload, flags=0):
        self.add_about(11, words(self.offsets[cpu], len(payload), flags), cpu, PID + cpu)
        payload += bytes(-len(payload) % 8)
        self.records.append(record(71, words(len(payload), self.offsets[cpu], 0) + struct.pack(
            "<IiII", cpu, -1, cpu, 0)) + payload)
        self.offsets[cpu] += len(payload)

    def packets(self, access):
        ticks = self._tick(None) // 2
        return spe_packets(access, ticks if self.timed else None, cpu_id=self.cpu_id,
                           context=PID + access.cpu if self.owners == "contexts" else None)

    def accesses(self, accesses, in_round=32768):
        for first in range(0, len(accesses), in_round):
            pieces = [[] for _ in range(CPUS)]
            for access in accesses[first:first + in_round]:
                pieces[access.cpu].append(self.packets(access))
            for cpu, piece in enumerate(pieces):
                if piece:
                    self.trace(cpu, b"".join(piece))
            self.end_round()
        for cpu in range(CPUS):
            self.exit(PID, PID + cpu)
        return self


FALSE_LINE, TRUE_LINE = HEAP + 0x1000, HEAP + 0x2040


def server(count, seed=1):
    """Each thread walks 4 MiB of its own. All have a word of FALSE_LINE, and share TRUE_LINE."""
    chance = random.Random(seed)
    latencies = {"l1": 5, "l2": 14, "l3": 45, "peer": 110, "dram": 260, "remote": 520, "store": 9}
    accesses = []
    for _ in range(count):
        cpu, roll = chance.randrange(CPUS), chance.random()
        if roll < 0.15:
            ip, address = ((CODE + 16, FALSE_LINE + 8 * cpu) if roll < 0.1
                           else (CODE + 32, TRUE_LINE))
            served = chance.choice(["peer", "store"])
        else:
            served = chance.choice(["l1"] * 10 + ["l2"] * 3 + ["store"] * 4
                                   + ["l3", "dram", "dram", "remote"])
            ip = CODE + 0x1000 + 8 * chance.randrange(200)
            near = served == "l1" or served == "store" and chance.random() < 0.75
            reach = 1 << 14 if near else 1 << 22
            address = HEAP + (cpu + 1 << 24) + chance.randrange(0, reach, 8)
        node = cpu // 2 ^ (served == "remote")
        accesses.append(Access(cpu, ip + 4 * (served == "store"), address, served,
                               latencies[served] + chance.randrange(4),
                               served == "dram" and chance.random() < 0.5,
                               (2 + node) * BLOCK + address % BLOCK))
    return accesses


if __name__ == "__main__":
    SpeRecording().accesses(server(int(sys.argv[1]))).save(sys.argv[2])
