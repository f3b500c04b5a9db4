unit_tests += ['analysis/time']
