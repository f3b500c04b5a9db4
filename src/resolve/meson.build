command_sources += files(
  'chain.c',
  'maps.c',
  'modules.c',
  'resolver.c',
  'unwind.c',
  'stacks.c',
  'tasks.c',
)
