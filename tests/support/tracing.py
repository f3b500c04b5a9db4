"""Tracepoints of an invented kernel, laid out as trace-cmd.dat.v6(5) says."""

import struct

FIELDS = """\
\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;
\tfield:unsigned char common_flags;\toffset:2;\tsize:1;\tsigned:0;
\tfield:unsigned char common_preempt_count;\toffset:3;\tsize:1;\tsigned:0;
\tfield:int common_pid;\toffset:4;\tsize:4;\tsigned:1;

\tfield:unsigned long where;\toffset:8;\tsize:8;\tsigned:0;
\tfield:int count;\toffset:16;\tsize:4;\tsigned:1;
\tfield:__data_loc char[] name;\toffset:20;\tsize:4;\tsigned:0;
\tfield:u8 bytes[8];\toffset:24;\tsize:8;\tsigned:0;
"""

# Each ends libtraceevent 1.7, or keeps it busy.
HARMFUL = [
    '"%s", __print_hex(REC->bytes, 2000000000)',
    '"%d", ' + "(" * 100000,
    '"%2000000000d", REC->count',
]


def payload(number, count=5, where=0):
    return struct.pack("<HHiQiHH8s4s", number, 0, 7, where, count, 32, 4, b"abcdefgh", b"top")


def tracing_data(*prints):
    """A format for each "print fmt"; their ids count from 1."""
    def sized(text):
        return struct.pack("<Q", len(text)) + text.encode()

    return b"".join([
        b"\x17\x08Dtracing0.5\0\0\x08", struct.pack("<I", 4096),
        b"header_page\0", sized(""), b"header_event\0", sized(""),
        struct.pack("<II", 0, 1), b"toy\0", struct.pack("<I", len(prints)),
        *(sized(f"name: e{number}\nID: {number}\nformat:\n{FIELDS}\nprint fmt: {text}\n")
          for number, text in enumerate(prints, 1)), bytes(8)])
