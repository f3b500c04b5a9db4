command_sources += files(
  'arm64.c',
  'arm64_memory.c',
  'insn.c',
  'listing.c',
  'listing_arm64.c',
  'listing_x86.c',
  'recovery.c',
  'routine.c',
  'update.c',
  'x86.c',
)
