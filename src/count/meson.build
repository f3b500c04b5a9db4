library_sources += files(
  'group.c',
  'reading.c',
)
