library_sources += files(
  'encode.c',
  'event.c',
  'generic.c',
  'model.c',
  'model_names.c',
  'names.c',
  'open.c',
  'probes.c',
  'terms.c',
)
