tacho_counters_start(3)

# NAME

tacho_counters_start, tacho_counters_read, tacho_counters_stop - measure a piece
of code

# SYNOPSIS

```
#include <tacho.h>

int tacho_counters_start(struct tacho_counters *counters);
int tacho_counters_read(struct tacho_counters *counters);
int tacho_counters_stop(struct tacho_counters *counters);
```

# DESCRIPTION

*tacho_counters_start*() counts from zero.

*tacho_counters_read*() brings the counts of *tacho_counters_get*(3) up to date,
and goes on counting. *tacho_counters_stop*() does so for the last time before
the next start. Both do nothing to counters that are not started.

On the thread that opened them, hardware events are read without a system call
while they are on the CPU's counters, unless the kernel forbids that or a
hypervisor makes it slower. Otherwise each group of events takes one *read*(2).

# RETURN VALUE

0, or a negative errno value. After a failure the counters are stopped, and
their quality is *TACHO_NOT_COUNTED*.

*-ECHILD*
	The handle was opened before *fork*(2), and this is the child.

*-ENODATA*
	A pinned event (:D) has lost its counter.

# SEE ALSO

*libtacho*(3), *tacho_counters_open*(3), *tacho_counters_get*(3)
