# In the order of the layers: a folder includes only those before it.
library_sources = [model_source]
subdir('base')
subdir('result')
subdir('host')
subdir('event')
subdir('count')

# Neither part holds host/kernel.c, so that the tests can link the simulator in its place.
library_part = static_library(
  'library_part',
  library_sources,
  include_directories: includes,
  dependencies: library_dependencies,
  c_args: ['-ffunction-sections', '-fdata-sections', '-fno-semantic-interposition'],
  pic: true,
  override_options: ['b_lto=false'], # lib/ hides the symbols of its machine code
)
if not with_command
  subdir_done()
endif

command_sources = [completion_source, web_source]
subdir('target')
subdir('stream')
subdir('isa')
subdir('symbol')
subdir('resolve')
subdir('capture')
subdir('analysis')
subdir('render')
subdir('net')
subdir('cli')

command_part = static_library(
  'command_part',
  command_sources,
  include_directories: includes,
  dependencies: command_dependencies,
)
parts = declare_dependency(
  include_directories: includes,
  link_with: [command_part, library_part],
  dependencies: command_dependencies,
)
