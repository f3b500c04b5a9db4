kernel_source = files('kernel.c')
library_sources += files(
  'files.c',
)
