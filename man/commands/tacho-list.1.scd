# DESCRIPTION

Lists the names that *-e* and *-M* take, and says which of the common events this
CPU lacks. With words, it lists those that match all of them. A _WORD_ is one of:

*software*, *hardware*, *portable*, *pmu*, *tracepoint*, *metrics*
	That kind only.

A shell pattern
	It must match the whole name.

Anything else
	It must be a part of the name, the topic or the description.

Tracepoints are many, so they are searched only if there are words.

# EXIT STATUS

@exit-read

# ENVIRONMENT

@env-colour
@env-tables

# FILES

@files-cache

_/sys/bus/event_source/devices_, _/sys/kernel/tracing/events_
	The kernel's PMUs, and its tracepoints.

# SEE ALSO

*tacho*(1), *tacho-stat*(1), *tacho-record*(1), *tacho-tables*(1)
