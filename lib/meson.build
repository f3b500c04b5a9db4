# libtacho as its users get it: shared and static, with pkg-config and CMake files.
real_kernel_part = static_library(
  'real_kernel_part',
  kernel_source,
  include_directories: includes,
  c_args: '-fno-semantic-interposition',
  pic: true,
  override_options: ['b_lto=false'],
)
whole_library = [library_part, real_kernel_part]

symbol_map = meson.current_source_dir() / 'libtacho.map'
shared_libtacho = shared_library(
  'tacho',
  link_whole: whole_library,
  dependencies: library_dependencies,
  # It is never unloaded, as threads and forks call back into it.
  link_args: ['-Wl,--version-script=' + symbol_map, '-Wl,--gc-sections', '-Wl,-z,nodelete'],
  link_depends: symbol_map,
  version: meson.project_version(),
  soversion: '0',
  install: true,
)

# One object whose only global symbols are the public ones, so that none clashes with the user's.
joined = custom_target(
  input: whole_library,
  output: 'joined.o',
  command: [
    cc.cmd_array(), '-r', '-nostdlib', '-o', '@OUTPUT@',
    '-Wl,--whole-archive', '@INPUT@', '-Wl,--no-whole-archive',
  ],
)
objcopy = run_command(cc.cmd_array(), '-print-prog-name=objcopy', check: true).stdout().strip()
sealed = custom_target(
  input: joined,
  output: 'tacho.o',
  command: [objcopy, '--wildcard', '--keep-global-symbol=tacho_*', '@INPUT@', '@OUTPUT@'],
)
static_libtacho = static_library('tacho', sealed, install: true)

install_headers('../include/tacho.h')

tacho_dep = declare_dependency(
  include_directories: include_directories('../include'),
  link_with: get_option('default_library') == 'static' ? static_libtacho : shared_libtacho,
  dependencies: get_option('default_library') == 'static' ? library_dependencies : [],
)
meson.override_dependency('tacho', tacho_dep)

import('pkgconfig').generate(
  name: 'tacho',
  description: 'Hardware and software event counts for a piece of your own code',
  libraries: ['-L${libdir}', '-ltacho'],
  libraries_private: ['-lm', '-pthread'],
  requires_private: 'json-c',
)

# The package finds its files from where it is, so that an installed tree can be moved.
to_prefix = '../..'
foreach part : get_option('libdir').split('/')
  to_prefix = to_prefix / '..'
endforeach
if get_option('libdir').startswith('/')
  to_prefix = get_option('prefix')
endif
foreach name : ['tacho-config.cmake', 'tacho-config-version.cmake']
  configure_file(
    input: name + '.in',
    output: name,
    configuration: {
      'TO_INCLUDES': to_prefix / get_option('includedir'),
      'VERSION': meson.project_version(),
    },
    install_dir: get_option('libdir') / 'cmake/tacho',
  )
endforeach
