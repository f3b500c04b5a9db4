tacho_regions_write(3)

# NAME

tacho_regions_write - write the totals of all regions as JSON

# SYNOPSIS

```
#include <tacho.h>

int tacho_regions_write(int fd, struct tacho_error *err);
```

# DESCRIPTION

Writes every thread's totals so far to _fd_, and goes on counting. It is for a
program that never exits, or that ends with *\_exit*(2) or *execve*(2). Any
thread may call it. *tacho stat -i* shows the output.

The object's *counters* has a row for each region, thread and event. Its *notes*
say what is missing and why.

*region*, *pid*, *tid*, *event*
	What the row is about. A row that sums threads has no *tid*.

*value*, *unit*, *quality*, *running_percent*
	The total. It is null unless the quality is "measured" or "scaled".

*calls*, *recursive_calls*
	The outermost calls, and those made within them.

*min*, *max*
	Of the calls that were counted from start to end; otherwise null.

*overhead*
	What an empty region counts. It is not subtracted.

*covers*, *modes*
	"thread" or "thread+children"; "user", "kernel" or "user+kernel".

# RETURN VALUE

0, or a negative errno value: *-ENOMEM*, an error of *write*(2), or *-EDEADLK*
in a signal handler that had interrupted the library.

# SEE ALSO

*libtacho*(3), *tacho_region_begin*(3)
