unit_tests += ['formula/formula']
