# These need libcurl and libarchive, and so stay out of the ordinary tacho.
pack_sources = files('tables/pack.c', 'tables/stage.c')
transfer_sources = pack_sources + files('tables/fetch.c')

command_sources += files(
  'server/address.c',
  'server/connections.c',
  'server/pages.c',
  'server/server.c',
)
