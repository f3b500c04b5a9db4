import tempfile
from pathlib import Path

from support import process

SOURCE = """
struct Base { long id = 1; };
typedef volatile struct { int hits : 3, misses; union { char c[4]; float f; }; } slot;
namespace space { struct Queue : Base { slot slots[2][3]; Queue *next; int mutex; } queue; }
slot table[4] = {{1}};
int use() { static long calls[2] = {1}; return calls[table[0].hits]++; }
"""


def seeds():
    with tempfile.TemporaryDirectory() as directory:
        for flags in (["-gdwarf-5"], ["-gdwarf-4", "-fdebug-types-section"]):
            process.run("g++", "-O2", "-g", *flags, "-nostdlib", "-static", "-xc++", "-", "-o", "a",
                        "-Wl,-N,-e,0,-Tdata=0x10000,-Ttext=0xf000", input=SOURCE, cwd=directory)
            yield Path(directory, "a").read_bytes()
