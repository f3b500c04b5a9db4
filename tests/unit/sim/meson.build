simulated_unit_tests += ['sim/pages', 'sim/rules']
