# Each page becomes one file, which is compiled in and found with web_file().
web_pages = []
foreach page : ['dashboard.html', 'report.html']
  web_pages += custom_target(
    input: page,
    output: page,
    depfile: page + '.d',
    command: [find_program('../scripts/bundle-page'), '@INPUT@', '@OUTPUT@', '@DEPFILE@'],
  )
endforeach

web_source = custom_target(
  input: web_pages,
  output: 'web_file.c',
  command: [embed, 'web_file', meson.current_build_dir(), '@OUTPUT@', '@INPUT@'],
)
