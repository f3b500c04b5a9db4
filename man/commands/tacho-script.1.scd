# DESCRIPTION

Prints each sample of a recording in the layout of *perf-script*(1), which
FlameGraph, the Firefox Profiler and speedscope read. Notes on what is missing go
to standard error.

For a flame graph, *tacho report --format html* and *--format folded* are quicker.

# EXIT STATUS

@exit-read

# ENVIRONMENT

@env-symbols

# FILES

@files-recording
@files-symbols

# SEE ALSO

*tacho*(1), *tacho-record*(1), *tacho-report*(1)
