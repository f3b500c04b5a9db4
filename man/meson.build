scdoc = find_program('scdoc', native: true, required: get_option('man'))
if not scdoc.found()
  subdir_done()
endif

# Each page, and the other names that it describes.
pages = {
  'libtacho.3': [],
  'tacho_counters_get.3': [],
  'tacho_counters_open.3': ['tacho_counters_close.3'],
  'tacho_counters_start.3': ['tacho_counters_read.3', 'tacho_counters_stop.3'],
  'tacho_region_begin.3': ['tacho_region_end.3'],
  'tacho_regions_write.3': [],
  'tacho_version.3': [],
}
foreach page, aliases : pages
  folder = get_option('mandir') / 'man' + page.split('.')[-1]
  custom_target(
    input: page + '.scd',
    output: page,
    command: scdoc,
    feed: true,
    capture: true,
    install: true,
    install_dir: folder,
  )
  foreach alias : aliases
    install_symlink(alias, pointing_to: page, install_dir: folder)
  endforeach
endforeach
