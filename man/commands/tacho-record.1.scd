# DESCRIPTION

Samples a program or the machine into a file, which *tacho-report*(1), perf and
perf's viewers read. Without *-e* it samples CPU time from the best source that
the machine allows: precise cycles, cycles, a timer, or else brief stops with
*ptrace*(2). Its summary says which, and what it could not measure.

*-g* needs no frame pointers and no debug information. It unwinds each stack while
it records, so the file holds plain call chains and none of the stack's data.

*--off-cpu* adds the event *offcpu-time*: the stacks of blocked threads, with the
lock, file or call that they wait on. Its times are estimates.

The file is valid at every moment. If tacho is killed or the disk fills up, at
most the last second is lost, and the program runs on.

# EXIT STATUS

@exit-run

# ENVIRONMENT

@env-colour
@env-tables

# FILES

_perf.data_
	The recording, which only its owner may read.

_perf.data.old_
	The one before it.

# SEE ALSO

*tacho*(1), *tacho-report*(1), *tacho-annotate*(1), *tacho-diff*(1), *tacho-pack*(1),
*tacho-list*(1)
