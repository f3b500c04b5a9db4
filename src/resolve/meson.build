command_sources += files(
  'maps.c',
  'modules.c',
  'resolver.c',
  'unwind.c',
)
