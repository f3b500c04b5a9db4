library_sources += files(
  'encode.c',
  'event.c',
  'generic.c',
  'open.c',
)
