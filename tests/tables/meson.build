executable('probe', 'probe.c', kernel_source, dependencies: parts)
