unit_tests += ['stream/spe']
