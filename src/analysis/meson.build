command_sources += files(
  'diagnose/diagnosis.c',
  'diagnose/faults.c',
  'diagnose/hot_code.c',
  'profile/profile.c',
  'profile/rows.c',
  'profile/sites.c',
  'time/contention.c',
  'time/split.c',
  'time/tables.c',
  'time/turns.c',
  'time/verdict.c',
  'time/working.c',
)
