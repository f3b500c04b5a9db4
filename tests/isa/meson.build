executable('decode-arm64', 'decode_arm64.c', dependencies: parts)
executable('compare-x86', 'compare_x86.c', 'zydis.c', dependencies: parts)
