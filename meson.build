project(
  'tacho',
  'c',
  version: '0.1.0',
  meson_version: '>=0.61',
  default_options: ['c_std=gnu11', 'warning_level=2', 'buildtype=debugoptimized'],
)

cc = meson.get_compiler('c')
add_project_arguments(
  '-D_GNU_SOURCE',
  '-DTACHO_VERSION="@0@"'.format(meson.project_version()),
  cc.get_supported_arguments(
    '-Wformat=2',
    '-Wmissing-prototypes',
    '-Wshadow',
    '-Wstrict-prototypes',
    '-Wvla',
    '-Wno-missing-field-initializers',
    '-Wno-unused-parameter',
  ),
  language: 'c',
)

includes = include_directories('include', 'src')
library_dependencies = [
  cc.find_library('m'),
  dependency('json-c', version: '>=0.15'),
  dependency('threads'),
]

with_command = get_option('command').disable_auto_if(meson.is_subproject()).allowed()
if with_command
  command_dependencies = library_dependencies + [
    dependency('libdw'),
    dependency('libelf'),
    cc.find_library('iberty'),
    cc.find_library('Zydis'),
    dependency('libdeflate'),
    dependency('liblzma'),
    dependency('ncursesw'),
  dependency('capstone').partial_dependency(includes: true),
  dependency('libzstd'),
    dependency('zlib'),
  ]
endif

embed = find_program('scripts/embed')
subdir('models')
subdir('src')
subdir('lib')
subdir('man')
if not with_command
  subdir_done()
endif

tacho = executable('tacho', main_source, kernel_source, dependencies: parts, install: true)

transfer_dependencies = [
  dependency('libcurl', required: get_option('fetch'), disabler: true),
  dependency('libarchive', required: get_option('fetch'), disabler: true),
]
executable(
  'tacho-tables',
  transfer_source,
  transfer_sources,
  kernel_source,
  dependencies: [parts, transfer_dependencies],
  install: true,
)

subdir('examples')
if get_option('tests')
  subdir('tests')
endif
