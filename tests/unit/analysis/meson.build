unit_tests += ['analysis/causes', 'analysis/time']
