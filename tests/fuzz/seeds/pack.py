from support.perf_data import stored_zstd, words


def seeds():
    member = stored_zstd(b"1000 20 name\n")
    for size in (13, 12, 2**40):
        index = b"".join(words(8, len(member), size) + name
                         for name in (b"jit-map:7\0", b"source:/a.c\0"))
        yield b"PERFILE2" + member + index + words(8, 8 + len(member)) + b"TACHOPK1"
