import random
import struct


def seeds():
    """Small numbers, which are places in the code and on the stack alike."""
    chance = random.Random(1)
    for _ in range(200):
        start = chance.randrange(0x4000, 0x40000, 16)
        words = [start + chance.randrange(0, 2048, 8) for _ in range(400)]
        yield struct.pack("<401Q", 2, *words)
