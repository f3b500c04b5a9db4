unit_tests += ['capture/unwinding']
