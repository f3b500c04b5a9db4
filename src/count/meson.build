library_sources += files(
  'calls.c',
  'counters.c',
  'group.c',
  'guest.c',
  'meter.c',
  'meter_open.c',
  'own_group.c',
  'reading.c',
  'region_file.c',
  'regions.c',
  'thread.c',
)
