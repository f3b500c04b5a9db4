subdir('unit')
subdir('symbol')
