# DESCRIPTION

Counts events, and derives what they mean: CPUs used, cycles per instruction,
miss rates. Without *-e* it counts CPU time, context switches, migrations, page
faults, cycles, instructions, and branches and their misses. Events, metrics or
intervals without a target are for the whole machine.

The options mean what they do in *perf-stat*(1), but for *-i*, which is the input.

## Events

A list of events is separated by commas, and *tacho-list*(1) gives the names.

*cycles*, *page-faults*, *l2-misses*, *MEM_LOAD_RETIRED.L3_MISS*
	A generic, software, portable or vendor's name.

*r1a8*, *cpu/event=0xd1,umask=0x20/*
	A raw code, or the terms of a PMU.

*sched:sched_switch*, *mem:0x404028/8:w*
	A tracepoint, or a breakpoint.

*cycles:u*, *cycles:k*
	In user space, or in the kernel, only.

*{cycles,instructions}*
	A group, whose events are counted over the same moments.

## How far to trust a count

*scaled from 50%*
	It had a counter for part of the time, and is extrapolated.

*estimated*
	Some threads, CPUs or runs are missing from it.

*not counted*, *not supported*
	It has no value. A note gives the cause and the remedy.

*user only*
	The kernel's part was denied.

*+-1.20%*
	The standard error of the mean of *-r*.

If the program marks regions with *tacho_region_begin*(3), their counts are shown
too.

# EXIT STATUS

@exit-run

With *-r*, it is that of the last run that failed.

# ENVIRONMENT

@env-colour
@env-tables

*TMPDIR*
	Where the counts of regions are collected, in place of _/dev/shm_.

# FILES

@files-cache

# SEE ALSO

*tacho*(1), *tacho-list*(1), *tacho-topdown*(1), *tacho-diff*(1), *libtacho*(3)
