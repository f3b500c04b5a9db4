project(
  'tacho',
  'c',
  version: '0.2.0',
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
  # By their names in pkg-config. The command links these statically where it can.
  command_packages = [
    'json-c',
    'libdeflate',
    'libdw',
    'libelf',
    'libevent',
    'liblzma',
    'libtraceevent',
    'libzstd',
    'ncursesw',
    'zlib',
  ]
  other_dependencies = [
    cc.find_library('m'),
    cc.find_library('iberty'),
    cc.find_library('Zydis'),
    dependency('capstone').partial_dependency(includes: true),
    dependency('threads'),
  ]
  command_dependencies = other_dependencies
  foreach package : command_packages
    command_dependencies += dependency(package)
  endforeach
endif

embed = find_program('scripts/embed')
subdir('models')
if with_command
  subdir('completion')
  subdir('web')
endif
subdir('src')
subdir('lib')
subdir('man')
if not with_command
  subdir_done()
endif

# Loading these as shared libraries takes a quarter of the time of a short run.
linked = command_dependencies
if get_option('static_libraries').allowed()
  archives = []
  foreach package : command_packages
    archives += dependency(package, static: true)
  endforeach
  usable = cc.links(
    '#include <elfutils/libdw.h>\nint main(void) { return !dwarf_begin(0, DWARF_C_READ); }',
    dependencies: archives,
    name: 'static libraries',
  )
  if get_option('static_libraries').require(usable).allowed()
    linked = other_dependencies + archives
  endif
endif
tacho = executable(
  'tacho',
  main_source,
  kernel_source,
  include_directories: includes,
  link_with: [command_part, library_part],
  dependencies: linked,
  install: true,
)

transfer_dependencies = [
  dependency('libcurl', required: get_option('fetch'), disabler: true),
  dependency('libarchive', required: get_option('fetch'), disabler: true),
]
executable(
  'tacho-tables',
  transfer_main_source,
  transfer_source,
  transfer_sources,
  kernel_source,
  dependencies: [parts, transfer_dependencies],
  install: true,
)

subdir('static')
subdir('man/commands')
subdir('deploy')
subdir('docs')
subdir('examples')
if get_option('tests')
  subdir('tests')
endif
