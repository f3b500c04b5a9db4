# These need libcurl and libarchive, and so go into tacho-tables alone.
transfer_sources = files(
  'tables/fetch.c',
  'tables/pack.c',
  'tables/stage.c',
)

command_sources += files(
  'server/address.c',
  'server/connections.c',
  'server/pages.c',
  'server/server.c',
)
