# DESCRIPTION

Runs or watches a program, with its threads and child processes, and says why it
is slow and where. It needs no privilege and no hardware counters, and uses
whatever more the machine allows. Build the program with *-g* to get source
lines, and keep the optimisation.

The report starts with the verdict, which is where the working threads' time
went:

*cpu-bound*
	Running. The hot functions and lines follow.

*io-bound*
	Waiting for disks, the network, pipes and devices.

*lock-bound*
	Waiting for locks, and contending for them.

*sleeping*
	Waiting for timers.

*cpu-starved*
	Waiting for a CPU. The report says who had the CPUs.

A verdict about waiting names the longest wait: the call, the file or lock, and
the line that waits.

The findings follow, costliest first. Each has its share of the time, its
evidence, its place in the source, and the next step. Notes at the end say what
could not be measured, why, and how to get it.

To see what a fix gained, store the run before it with *--save*, and give that
file to *--baseline* afterwards. The report then says which findings went away,
whether the gain is beyond noise, and what the bottleneck is now. With *-r* on
both sides the noise is measured, and otherwise assumed.

When another run would tell more, the report prints its command. With *--deep*,
tacho may run the program again itself.

# EXIT STATUS

@exit-run

# ENVIRONMENT

@env-colour
@env-symbols

# FILES

@files-symbols

# SEE ALSO

*tacho*(1), *tacho-record*(1), *tacho-topdown*(1), *tacho-mem*(1), *tacho-diff*(1),
*tacho-doctor*(1)
