tacho_counters_get(3)

# NAME

tacho_counters_get - the count of one event

# SYNOPSIS

```
#include <tacho.h>

const struct tacho_count *
tacho_counters_get(const struct tacho_counters *counters, size_t index);
```

# DESCRIPTION

Gives the count of the event at _index_ in the list that was opened, counting
from 0. The handle owns it, and each start, read and stop updates it in place.
Later releases add fields at its end.

_event_
	The name, as it was spelled.

_value_, _unit_
	The count since the start, or NAN if there is none. The unit is "" for a
	plain count, and "msec" for the clocks.

_raw_
	What the counter saw, with all 64 bits: not scaled, and clocks in
	nanoseconds.

_quality_
	*TACHO_MEASURED*; *TACHO_SCALED* if it shared a counter and is extrapolated;
	*TACHO_NOT_COUNTED* if it was not started or never got a counter; or
	*TACHO_UNSUPPORTED*.

_running_percent_
	How much of the thread's time it was on a counter.

_overhead_
	What a start and a stop alone add to _value_, or NAN if that is unknown. It
	is not subtracted.

_covers_
	Whose work it counts: *TACHO_COVERS_USER*, *TACHO_COVERS_KERNEL* and
	*TACHO_COVERS_CHILDREN*. The kernel is left out where the user may not count
	it.

_error_
	Why it is unsupported, with the remedy; otherwise NULL.

_fast_
	Not 0 if it is read without a system call.

# RETURN VALUE

The count, valid until the handle is closed; or NULL past the last event.

# SEE ALSO

*libtacho*(3), *tacho_counters_open*(3), *tacho_counters_start*(3)
