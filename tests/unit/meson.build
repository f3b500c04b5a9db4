# Each name is a cmocka program, built from NAME.c.
unit_tests = []
simulated_unit_tests = [] # these get the simulated kernel in place of the real one
subdir('analysis')
unit_link_args = {} # by name
subdir('base')
subdir('count')
subdir('resolve')
subdir('result')
subdir('formula')
subdir('plan')
subdir('capture')
subdir('isa')
subdir('sim')
subdir('stream')

cmocka = dependency('cmocka')
foreach source : unit_tests + simulated_unit_tests
  kernel = source in unit_tests ? declare_dependency(sources: kernel_source) : simulator
  name = source.replace('/', '_')
  program = executable(
    name,
    source + '.c',
    include_directories: '.',
    dependencies: [kernel, parts, cmocka],
    link_args: unit_link_args.get(source, []),
  )
  test(name, program, timeout: 120)
endforeach
