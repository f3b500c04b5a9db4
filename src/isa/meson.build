command_sources += files(
  'arm64.c',
  'arm64_memory.c',
  'insn.c',
  'routine.c',
  'x86.c',
)
