# DESCRIPTION

Shows the matrix of sampled accesses from each node's CPUs to each node's memory,
and the processes with the most remote accesses, each with its hottest variables
and mappings. An access counts whether or not a cache served it. tacho asks the
kernel where each sampled page is, and moves nothing.

@mem-input

A recording by perf needs *--phys-data --sample-cpu*.

# EXIT STATUS

@exit-run

# ENVIRONMENT

@env-colour
@env-symbols

# FILES

@files-recording

# SEE ALSO

*tacho-mem*(1), *tacho-mem-record*(1), *move_pages*(2), *numa*(7)
