main_source = files('main.c')
command_sources += files(
  'command.c',
  'diagnose.c',
  'doctor.c',
  'input.c',
  'list.c',
  'options.c',
  'output.c',
  'playback.c',
  'progress.c',
  'record.c',
  'report.c',
  'run.c',
  'sampling.c',
  'stat/events.c',
  'stat/input.c',
  'stat/live.c',
  'stat/report.c',
  'stat/stat.c',
  'table_options.c',
  'tables/tables.c',
)
transfer_source = files('tables/transfer.c')
