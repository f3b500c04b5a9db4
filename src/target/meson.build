command_sources += files(
  'descendants.c',
  'launch.c',
  'signals.c',
  'sites.c',
  'target.c',
)
