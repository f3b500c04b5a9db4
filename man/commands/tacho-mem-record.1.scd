# DESCRIPTION

Samples data accesses into a file, with the node of each sampled page. One
recording then answers *tacho-mem-sharing*(1), *tacho-mem-misses*(1) and
*tacho-mem-numa*(1), which read it with *-i*.

# EXIT STATUS

@exit-run

# ENVIRONMENT

@env-colour

# FILES

_perf.data_
	The recording, which only its owner may read.

_perf.data.old_
	The one before it.

# SEE ALSO

*tacho-mem*(1), *tacho-record*(1), *tacho-pack*(1)
