# Each name is a fuzz target, built from NAME.c as fuzz-NAME.
fuzz_targets = [
  'accesses',
  'completion',
  'data_types',
  'elf',
  'events',
  'formula',
  'instructions',
  'loader_list',
  'options',
  'pack',
  'perf_stat',
  'process_maps',
  'profile_options',
  'recording',
  'regions',
  'serve',
  'spe',
  'stored_result',
  'symbol_lists',
  'system_files',
  'table_files',
  'table_pack',
  'topdown',
  'tracing_data',
  'unwind',
]
more = {
  'events': declare_dependency(link_args: '-Wl,--wrap=tracepoints_find'),
  'system_files': declare_dependency(link_args: '-Wl,--wrap=open64,--wrap=file_open_regular'),
  'table_pack': declare_dependency(sources: transfer_sources, dependencies: transfer_dependencies),
}

if get_option('fuzz')
  driver = declare_dependency(link_args: '-fsanitize=fuzzer')
else
  driver = declare_dependency(sources: files('replay.c'))
endif
foreach name : fuzz_targets
  executable(
    'fuzz-' + name,
    name + '.c',
    kernel_source,
    dependencies: [driver, parts, more.get(name, [])],
  )
endforeach
