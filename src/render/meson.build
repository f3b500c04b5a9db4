command_sources += files(
  'csv.c',
  'render.c',
  'text/record.c',
  'text/screen.c',
  'text/sections.c',
  'text/text.c',
)
