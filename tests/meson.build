subdir('sim')
subdir('unit')
subdir('symbol')
