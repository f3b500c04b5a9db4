import struct


def seeds():
    # A loop of loads, stores and atomics in each instruction set.
    yield bytes.fromhex("488b4708 488b14f0 f0480fb116 4883c610 c4e26d90048f 75ec"
                        "f3aa e800000000 c3")
    yield struct.pack("<12I", 0x90000000, 0x91004000, 0xf862d820, 0xa9bf7bfd, 0xf8e00020,
                      0xc8e0fc41, 0xc85ffc20, 0x4cdf2000, 0xa400a020, 0x58000020, 0x35ffff00,
                      0xd65f03c0)
