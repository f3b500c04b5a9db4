command_sources += files(
  'companion.c',
  'descendants.c',
  'launch.c',
  'signals.c',
  'sites.c',
  'spent.c',
  'target.c',
)
