simulated_unit_tests += ['plan/groups']
