# DESCRIPTION

tacho knows the first top-down levels and the common events of most CPUs by
itself. The vendors' tables add the deeper levels, and every named event and
metric. They have licences of their own, so they are fetched and not shipped.

The first table that has a name supplies it. tacho looks in the files that
*EVENTMAP*, *OFFCORE* and *UNCORE* name, then in its cache, then in that of
pmu-tools, and last in its built-in models. *--tables* or *TACHO_TABLES* replaces
all but the models.

A CPU id is _VENDOR-FAMILY-MODEL_, with an optional stepping, or Arm's MIDR, as in
0x410fd4f0. The first line of *tacho tables* has this machine's.

# COMMANDS

@commands

# EXIT STATUS

@exit-read

# ENVIRONMENT

*TACHO_TABLES*
	A copy of Intel's perfmon, a Linux tree or its pmu-events, or a cache.

*EVENTMAP*, *OFFCORE*, *UNCORE*
	Single files of Intel's events, as for pmu-tools. If *EVENTMAP* is a CPU id,
	it stands for this machine's.

@env-cache

# FILES

@files-cache

_~/.cache/pmu-events_
	The downloads of pmu-tools.

# SEE ALSO

*tacho*(1), *tacho-list*(1), *tacho-topdown*(1), *tacho-stat*(1)
