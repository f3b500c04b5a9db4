if not scdoc.found()
  subdir_done()
elif not meson.can_run_host_binaries()
  message('The manual pages of the commands are left out: tacho makes them, and cannot run here.')
  subdir_done()
endif

templates = []
command_pages = []
foreach name : [
  'tacho',
  'tacho-annotate',
  'tacho-completion',
  'tacho-diagnose',
  'tacho-diff',
  'tacho-doctor',
  'tacho-help',
  'tacho-list',
  'tacho-mem',
  'tacho-mem-misses',
  'tacho-mem-numa',
  'tacho-mem-record',
  'tacho-mem-sharing',
  'tacho-mem-stat',
  'tacho-pack',
  'tacho-record',
  'tacho-report',
  'tacho-script',
  'tacho-serve',
  'tacho-stat',
  'tacho-tables',
  'tacho-tables-fetch',
  'tacho-tables-install',
  'tacho-tables-pack',
  'tacho-tables-show',
  'tacho-top',
  'tacho-topdown',
]
  templates += name + '.1.scd'
  command_pages += name + '.1'
endforeach
custom_target(
  'command-pages',
  input: templates,
  output: command_pages,
  depend_files: [
    'parts/env-cache.scd',
    'parts/env-colour.scd',
    'parts/env-symbols.scd',
    'parts/env-tables.scd',
    'parts/exit-read.scd',
    'parts/exit-run.scd',
    'parts/files-cache.scd',
    'parts/files-recording.scd',
    'parts/files-symbols.scd',
    'parts/mem-input.scd',
  ],
  command: [find_program('make-pages'), tacho, scdoc, '@OUTDIR@', '@INPUT@'],
  install: true,
  install_dir: get_option('mandir') / 'man1',
)
