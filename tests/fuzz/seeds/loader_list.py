def seeds():
    yield ("\tlinux-vdso.so.1 (0x00007ffd0c5e2000)\n"
           "\tlibc.so.6 => /lib/x86_64-linux-gnu/libc.so.6 (0x00007f3a1c000000)\n"
           "\t/lib64/ld-linux-x86-64.so.2 (0x00007f3a1c2f0000)\n")
    yield "\tliba.so => /opt/a (old)/liba.so (0x1000)\n\tlibb.so => not found\n"
    yield "./a: error while loading shared libraries: libb.so: cannot open (it)\n"
    yield " => (\n => /(\n( => /\n/"
