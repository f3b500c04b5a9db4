unit_tests += ['resolve/maps']
