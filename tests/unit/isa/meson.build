unit_tests += ['isa/routine']
