command_sources += files(
  'csv.c',
  'render.c',
  'text/diagnose.c',
  'text/doctor.c',
  'text/record.c',
  'text/screen.c',
  'text/sections.c',
  'text/text.c',
  'text/time.c',
)
