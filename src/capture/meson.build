command_sources += files(
  'capture.c',
  'existing.c',
  'plan.c',
  'quality.c',
  'recorder.c',
  'sampler.c',
  'watch/descriptors.c',
  'watch/look.c',
  'watch/supply.c',
  'watch/timeline.c',
  'watch/wait.c',
  'watch/watch.c',
)
