# DESCRIPTION

Finds the cache lines that threads fight over, and draws each byte by byte: *W* is
a byte that the thread writes, and *r* one that it only reads. Below the picture
are the fields, and the code that touches them.

Sharing is _false_ if the threads use different bytes of the line, which padding
cures. It is _true_ if they use the same bytes, which takes copies, batches or
more locks. Each finding says which, and what to change.

With precise hardware, contention is a load that another core's cache served.
Otherwise it is inferred from samples of threads that run at the same moment.

@mem-input

# EXIT STATUS

@exit-run

# ENVIRONMENT

@env-colour
@env-symbols

# FILES

@files-recording

# SEE ALSO

*tacho-mem*(1), *tacho-mem-record*(1), *tacho-diagnose*(1)
