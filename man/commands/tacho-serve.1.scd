# DESCRIPTION

Counts without end, and serves a dashboard and a Prometheus exporter: utilisation,
frequency, cycles per instruction, cache misses, memory bandwidth and waiting for
a CPU, by machine, socket, core or cgroup. What cannot be measured is listed with
the cause and the remedy. The whole machine needs root or *CAP_PERFMON*; *-p*
needs no privilege.

*/*
	The dashboard.

*/metrics*
	The counters, by core. *?by=socket* or *?by=machine* sums them.

*/healthz*
	Answers *ok*.

The server has no TLS and no passwords, and every user of the machine can read it.
Leave it on loopback, and reach it through *ssh -L* or a reverse proxy.

# EXIT STATUS

@exit-read

# FILES

_share/tacho/_, under the prefix of the installation
	Recording rules for Prometheus, and a dashboard for Grafana.

# SEE ALSO

*tacho*(1), *tacho-stat*(1), *tacho-top*(1), *tacho-doctor*(1)
