command_sources += files(
  'profile/profile.c',
  'profile/rows.c',
  'profile/sites.c',
)
