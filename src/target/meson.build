command_sources += files(
  'launch.c',
  'signals.c',
  'sites.c',
  'target.c',
)
