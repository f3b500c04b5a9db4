command_sources += files(
  'access/areas.c',
  'access/pointers.c',
  'access/precise.c',
  'access/sites.c',
  'access/source.c',
  'chain.c',
  'maps.c',
  'modules.c',
  'resolver.c',
  'stacks.c',
  'tasks.c',
  'unwind.c',
)
