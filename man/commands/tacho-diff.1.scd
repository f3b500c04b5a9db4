# DESCRIPTION

Compares two recordings, or two JSON results of any command, and says whether each
difference is more than chance. It compares what each function cost, not its
share, so both runs must do the same work.

The noise of samples is that of counting random arrivals. The noise of
*tacho stat -r* comes from the spread of its runs. That of a single run is
unknown, and shown as *?*.

*--fail-above* makes it a gate for CI. It judges counters, wall time and
functions, or only the events of *-e*. On a shared machine, *instructions* is the
steadiest.

# EXIT STATUS

*0*
	No cost failed the gate, or there is no gate.

*1*
	A cost grew by more than *--fail-above*, and by more than its noise.

*2*
	A usage error.

*125*
	tacho failed, or the gate found no cost that both inputs have.

# ENVIRONMENT

@env-colour
@env-symbols

# FILES

_perf.data.old_, _perf.data_
	The last two recordings, which it compares unless others are named.

# SEE ALSO

*tacho*(1), *tacho-stat*(1), *tacho-record*(1), *tacho-diagnose*(1)
