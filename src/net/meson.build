# These need libcurl and libarchive, and so go into tacho-tables alone.
transfer_sources = files(
  'tables/fetch.c',
  'tables/pack.c',
  'tables/stage.c',
)
