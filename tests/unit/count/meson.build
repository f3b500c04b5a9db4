unit_tests += ['count/page', 'count/reading']
simulated_unit_tests += ['count/counters']
unit_link_args += {
  'count/counters': ['-Wl,--wrap=kernel_read', '-Wl,--wrap=kernel_read_counter'],
  'count/page': ['-Wl,--wrap=kernel_read_counter', '-Wl,--wrap=kernel_read_ticks'],
}
