# DESCRIPTION

A core can start a few operations in every cycle: its _slots_. This command says
what became of them, and names the one thing to fix first. It needs hardware
counters, and *tacho-doctor*(1) shows whether the machine has them.

*Retiring*
	The slot was used for work that was kept.

*Bad_Speculation*
	It was used for work that was thrown away.

*Frontend_Bound*
	It was empty, because no instruction had been fetched and decoded.

*Backend_Bound*
	It was empty, because the core waited for data or an execution unit.

Each is split further. The first one or two levels are built in, and
*tacho-tables-fetch*(1) adds the deeper ones. A CPU without a top-down method gets
cycles per instruction and its shares of stalls.

In the tree, *!* marks a node that is over the vendor's threshold, *<==* the
bottleneck, and *~* an estimate. MUX is the share of the time that the node's
events were on the counters. No bottleneck is named if the counts cannot tell
the leaders apart.

*--drilldown*, *--no-multiplex* and *--locate* run the program more than once, so
its runs must behave alike.

# EXIT STATUS

@exit-run

# ENVIRONMENT

@env-colour
@env-tables

# FILES

@files-cache

# SEE ALSO

*tacho*(1), *tacho-stat*(1), *tacho-tables*(1), *tacho-mem-misses*(1)
