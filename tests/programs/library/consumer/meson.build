project('consumer', 'c')
subproject('tacho')
executable('use', 'use.c', dependencies: dependency('tacho'))
