main_source = files('main.c')
command_sources += files(
  'command.c',
  'diagnose.c',
  'doctor.c',
  'input.c',
  'options.c',
  'output.c',
  'progress.c',
  'record.c',
  'run.c',
  'sampling.c',
  'table_options.c',
)
