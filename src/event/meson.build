library_sources += files(
  'encode.c',
  'event.c',
  'generic.c',
  'names.c',
  'open.c',
  'probes.c',
  'terms.c',
)
