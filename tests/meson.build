subdir('sim')
subdir('unit')
subdir('symbol')
subdir('tables')
