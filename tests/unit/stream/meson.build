unit_tests += ['stream/shape', 'stream/spe']
