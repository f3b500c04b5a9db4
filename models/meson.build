# Every file listed here is compiled in, and found with model_file().
model_files = files(
  'events/arm.json',
  'events/cpus.json',
  'events/crestmont.json',
  'events/generic.json',
  'events/golden-cove.json',
  'events/goldmont.json',
  'events/haswell.json',
  'events/ice-lake.json',
  'events/intel.json',
  'events/ivy-bridge.json',
  'events/lion-cove.json',
  'events/nehalem.json',
  'events/sandy-bridge.json',
  'events/tremont.json',
  'events/westmere.json',
  'events/zen.json',
  'events/zen2.json',
  'events/zen3.json',
  'events/zen4.json',
)

model_source = custom_target(
  input: model_files,
  output: 'model_file.c',
  command: [embed, 'model_file', meson.current_source_dir(), '@OUTPUT@', '@INPUT@'],
)
