library_sources += files(
  'common_rows.c',
  'json_read.c',
  'json_write.c',
  'notes.c',
  'result.c',
  'value.c',
)
