tacho_region_begin(3)

# NAME

tacho_region_begin, tacho_region_end - count the events of a named piece of code

# SYNOPSIS

```
#include <tacho.h>

int tacho_region_begin(const char *name);
int tacho_region_end(const char *name);

tacho::region scope(name);  // C++11
```

# DESCRIPTION

Each thread keeps the number of calls of each _name_, and for each event the
total and the least and most of one call. The name is copied, and compared by
its text. A thread's first marker opens its counters.

Regions may nest and overlap, and the counts of an outer one include the inner
one's. A region that begins again before it has ended is recursing, and only its
outermost call is counted. A region ends on the thread on which it began.

In C++, *tacho::region* begins a region and ends it with its scope. It keeps the
pointer _name_.

If *TACHO_DISABLE* is defined before the header is included, the markers do
nothing and the program needs no library.

# ENVIRONMENT

These are read at the process's first marker, and ignored in a set-user-ID
program.

*TACHO_EVENTS*
	The events; see *libtacho*(3).

*TACHO_OUTPUT*
	The file to which *exit*(3) writes the totals, as *tacho_regions_write*(3)
	does. In it, %p is the process id and %% a percent sign. No file is
	overwritten: one that has contents is first renamed to _file_.1, or the next
	free number. A pipe, a device or a symbolic link is appended to.

*TACHO_INHERIT*
	If it is 1, a thread's regions also count the threads and processes that it
	starts after its first marker.

*TACHO_VERBOSE*
	If it is 1, a failure to write the file is told on standard error.

*TACHO_COLLECT*
	Set by *tacho stat*: a directory that gets a copy of the totals.

# RETURN VALUE

0, or a negative errno value. It may be ignored: what goes wrong is also in the
notes of the output. An event that cannot be counted is no failure.

*-EINVAL*
	_name_ is NULL or has not begun, or *TACHO_EVENTS* has a syntax error.

*-ENOENT*
	*TACHO_EVENTS* names an unknown event.

*-E2BIG*
	The thread already has 4,096 names.

*-EDEADLK*
	It was called from a signal handler that had interrupted the library.

*-ENOMEM*, *-ENODATA*
	Memory ran out, or the counters could not be read. The call is left out.

# SEE ALSO

*libtacho*(3), *tacho_regions_write*(3)
