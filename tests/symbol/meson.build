executable('symbolize', 'symbolize.c', kernel_source, dependencies: parts)
