command_sources += files(
  'encode.c',
  'features.c',
  'losses.c',
  'order.c',
  'reader.c',
  'record.c',
  'recording.c',
  'ring.c',
  'writer.c',
)
