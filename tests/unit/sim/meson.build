simulated_unit_tests += ['sim/rules']
