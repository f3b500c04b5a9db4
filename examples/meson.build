# Each source gives a slow program and, with FIXED defined, its twin. They are optimised and have
# debug information in every build, and are never sanitized: they are what tacho measures.
examples = [
  'column-walk',
  'false-sharing',
  'fresh-memory',
  'hot-loop',
  'lock-convoy',
  'polling',
  'spinning-threads',
  'synced-writes',
]
foreach name : examples
  foreach suffix, flags : {'': [], '-fixed': ['-DFIXED']}
    executable(
      name + suffix,
      name + '.c',
      c_args: flags,
      dependencies: dependency('threads'),
      override_options: ['optimization=2', 'debug=true', 'b_sanitize=none'],
    )
  endforeach
endforeach

executable(
  'migration',
  'library/migration.c',
  include_directories: '../include',
  link_with: static_libtacho,
  dependencies: library_dependencies,
)
