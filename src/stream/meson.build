command_sources += files(
  'encode.c',
  'features.c',
  'header.c',
  'losses.c',
  'order.c',
  'reader.c',
  'record.c',
  'recording.c',
  'ring.c',
  'unpack.c',
  'window.c',
  'writer.c',
)
