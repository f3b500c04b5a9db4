library_sources += files(
  'arena.c',
  'destination.c',
  'error.c',
  'figure.c',
  'file.c',
  'intern.c',
  'map.c',
  'nearest.c',
  'text.c',
  'vec.c',
  'version.c',
)
