kernel_source = files('kernel.c')
library_sources += files(
  'access.c',
  'files.c',
  'machine.c',
)
