def seeds():
    yield "1000 T _text\n1010 t _ZN1a1bEv\n1020 T _etext\n2000 D data\nc000 t sync\t[ext4]\n"
    yield "ffffffff81000000 T _text\nffffffffffffffff T last\n"
    yield "1000 20 JS:*f a.js:1\n0x1010 0xffffffffffffffff _RNvC1a1b\r\n1000 0 empty\n30 4 cut"
    yield "1000 20 _RNvC0a1b\n"  # a crate without a name
