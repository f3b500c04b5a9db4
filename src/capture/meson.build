command_sources += files(
  'capture.c',
  'existing.c',
  'plan.c',
  'quality.c',
  'recorder.c',
  'sampler.c',
)
