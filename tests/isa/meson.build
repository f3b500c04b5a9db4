executable('decode-arm64', 'decode_arm64.c', dependencies: parts)
