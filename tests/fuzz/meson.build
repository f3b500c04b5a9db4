# Each name is a fuzz target, built from NAME.c as fuzz-NAME.
fuzz_targets = [
  'elf',
  'accesses',
  'instructions',
  'spe',
  'formula',
  'events',
  'perf_stat',
  'pack',
  'profile_options',
  'recording',
  'serve',
  'stored_result',
  'symbol_lists',
  'table_files',
  'topdown',
  'process_maps',
  'unwind',
]

if get_option('fuzz')
  driver = declare_dependency(link_args: '-fsanitize=fuzzer')
else
  driver = declare_dependency(sources: files('replay.c'))
endif
foreach name : fuzz_targets
  executable('fuzz-' + name, name + '.c', kernel_source, dependencies: [driver, parts])
endforeach
