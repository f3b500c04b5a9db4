from support.access_data import server, spe_packets


def seeds():
    accesses = server(8)
    yield b"".join(spe_packets(access, 1000, context=7) for access in accesses)
    yield b"\0\x21\0".join(spe_packets(access) for access in accesses)[:-9]
