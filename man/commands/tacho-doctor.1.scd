# DESCRIPTION

Shows what this machine lets you measure: perf events, the kernel, whole CPUs,
hardware counters, precise sampling, and the limits on memory and descriptors. For
each thing that is limited or missing it says what needs it, why it is so, and
the command that mends it. It changes no setting.

It tries each thing as the current user, so run it as whoever will run tacho. Use
*--self-test* on a new CPU or hypervisor before trusting its counters.

The CPU id at the top is the one that *--cpu-id* takes on another machine.

# EXIT STATUS

@exit-read

With *--self-test*, the status is 1 if a count is wrong.

# ENVIRONMENT

@env-colour

# FILES

_/proc/sys/kernel/perf_event_paranoid_
	At 2, users may measure their own programs; at 1, their time in the kernel
	too; at 0, whole CPUs.

_/etc/sysctl.d/_
	Where to put a setting that is to outlast a boot.

# SEE ALSO

*tacho*(1), *tacho-list*(1), *perf_event_open*(2), *sysctl*(8)
