# Each name is a cmocka program, built from NAME.c.
unit_tests = []
subdir('base')

cmocka = dependency('cmocka')
foreach source : unit_tests
  name = source.replace('/', '_')
  program = executable(name, source + '.c', kernel_source, include_directories: '.', dependencies: [parts, cmocka])
  test(name, program, timeout: 120)
endforeach
