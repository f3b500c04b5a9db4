def seeds():
    yield (b"55d0c8a01000-55d0c8a02000 r-xp 00001000 fd:01 1234     /tmp/a b (deleted)\n"
           b"7f0000000000-7f0000021000 rw-s 00000000 00:00 0 \n"
           b"7ffc5d5f2000-7ffc5d5f4000 r-xp 00000000 00:00 0        [vdso]\n")
    yield b"1-2 r-xp 0 0:0 0 /" + b"a" * 70000
    yield b"1-2 r-xp\n-\n1- rw"
