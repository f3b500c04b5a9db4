libtacho(3)

# NAME

libtacho - hardware and software event counts for a piece of your own code

# SYNOPSIS

*#include <tacho.h>*

Compile and link with *pkg-config --cflags --libs tacho*, or use the CMake
target *tacho::tacho*.

# DESCRIPTION

libtacho counts events such as cycles, cache misses and page faults through
*perf_event_open*(2). A count belongs to a thread. It stays right when the
thread is preempted or moves to another CPU, and when other programs use the
counters. It needs no pinning and no root, and runs on Linux 3.10 and later.

There are two ways to use it:

- *Regions* are marked with *tacho_region_begin*(3) and need no set-up. Their
  totals are written to a file at exit, or shown by *tacho stat*.
- *Counters* are opened with *tacho_counters_open*(3), and give the numbers to
  the program itself.

A function that can fail returns 0 or a negative errno value. No function
changes _errno_, ends the process or is a cancellation point. Some also fill in
the caller's error, unless it is NULL:

```
struct tacho_error {
	int code;          /* a positive errno value */
	char message[512];
	char remedy[512];  /* empty when there is none */
};
```

# EVENTS

A list of events is written as for *tacho stat -e*, such as
"cycles,instructions:u,{branches,branch-misses}"; *tacho list* shows the names.
*l1d-misses*, *l2-misses*, *l3-misses*, *dtlb-misses*, *branch-misses* and
*ref-cycles* give the right event on each CPU that has one. *duration_time* is
wall time. The default is "task-clock,page-faults,cycles,instructions".

Hardware events are read without a system call where the kernel allows it. On
arm64 that needs *sysctl kernel.perf_user_access=1*.

# NOTES

The library holds a file descriptor for each event and thread. They are closed
on *execve*(2), and the program must not close them itself: reads then fail
with *EBADF*.

After *fork*(2) the child's regions start afresh, and it may only close the
counters that it inherited. A child that is made without the handlers of
*pthread_atfork*(3) must not call the library.

# SEE ALSO

*tacho_region_begin*(3), *tacho_regions_write*(3), *tacho_counters_open*(3),
*tacho_counters_start*(3), *tacho_counters_get*(3), *tacho_version*(3)
