# DESCRIPTION

Appends to a recording all that its samples need: programs, libraries, debug
files, the kernel's symbols, the maps of generated code, and the source files of
the sampled lines. tacho then reads it on any machine, with no option. The result
is still a perf.data, whose additions perf ignores.

Run it on the machine that made the recording, before the binaries change. For a
container, run it while the container still runs.

# EXIT STATUS

@exit-read

# ENVIRONMENT

@env-colour
@env-symbols

# FILES

@files-recording

_perf.data.packed_
	The result. It holds your binaries and the kernel's addresses, so only its
	owner may read it.

@files-symbols

# SEE ALSO

*tacho*(1), *tacho-record*(1), *tacho-report*(1)
