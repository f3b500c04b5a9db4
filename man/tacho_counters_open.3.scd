tacho_counters_open(3)

# NAME

tacho_counters_open, tacho_counters_close - open events on the calling thread

# SYNOPSIS

```
#include <tacho.h>

struct tacho_counters_opts {
	size_t size;         /* sizeof(struct tacho_counters_opts) */
	const char *events;  /* NULL for the default events */
	uint64_t flags;
};

int tacho_counters_open(const struct tacho_counters_opts *opts,
                        struct tacho_counters **counters,
                        struct tacho_error *err);
void tacho_counters_close(struct tacho_counters *counters);
```

# DESCRIPTION

*tacho_counters_open*() opens the events on the calling thread, and measures
what reading them costs. _opts_ may be NULL. Zero is the default of every field,
also of those that later releases add. The flags are:

*TACHO_INHERIT*
	Also count the threads and processes that the thread starts from now on.
	Every read is then a system call.

*TACHO_REQUIRE_ALL*
	Fail if any event cannot be counted. Without it the call fails only if none
	can, and the count of such an event says why.

*TACHO_NO_FAST_READS*
	Always read through the kernel.

The events use the CPU's counters from opening to closing, whether started or
not. If there are too few they take turns, and their counts are scaled.

Any thread may use the handle, one at a time; it still counts the thread that
opened it. *tacho_counters_close*() accepts NULL.

# RETURN VALUE

0, or a negative errno value. Then _counters_ is set to NULL, and _err_ has the
cause and the remedy.

*-EINVAL*
	The size is wrong, or the events have a syntax error.

*-ENOENT*
	An event is unknown, or this machine lacks it.

*-EACCES*, *-EPERM*
	The machine's settings deny it.

*-ENOTSUP*
	An option is set that this release does not know.

Other errors are those of *perf_event_open*(2).

# EXAMPLE

```
struct tacho_counters_opts opts = { sizeof(opts), "l2-misses" };
struct tacho_counters *counters;
struct tacho_error err;

if (tacho_counters_open(&opts, &counters, &err) < 0) {
	fprintf(stderr, "%s\\n%s\\n", err.message, err.remedy);
	return 1;
}
tacho_counters_start(counters);
work();
tacho_counters_stop(counters);
printf("%.0f\\n", tacho_counters_get(counters, 0)->value);
tacho_counters_close(counters);
```

# SEE ALSO

*libtacho*(3), *tacho_counters_start*(3), *tacho_counters_get*(3)
