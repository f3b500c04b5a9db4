# DESCRIPTION

Counts the accesses and misses of each cache and TLB, the traffic to memory, and
the share of it that crosses dies and sockets. Findings say when misses cost
enough to act on. It needs hardware counters, and no downloaded table.

A *-* is a figure that this CPU has no event for, or that could not be counted; a
note then says why. Memory controllers count for the whole machine whatever the
target, and need root or a *perf_event_paranoid* of 0.

Compare runs on one machine: the vendors' events differ too much to compare CPUs
by them.

# EXIT STATUS

@exit-run

# ENVIRONMENT

@env-colour
@env-tables

# SEE ALSO

*tacho-mem*(1), *tacho-mem-misses*(1), *tacho-stat*(1)
