unit_tests += ['result/json']
