# DESCRIPTION

Shows which code the samples of a recording fell in. It reads the files of
*tacho-record*(1) and of perf. On a terminal it opens a browser; with *--stdio*, or
into a file or a pipe, it prints text.

*Self* is the share of a function's own code, with what was inlined into it.
*Total* adds all that it calls, and needs a recording with call stacks. Unlike
perf, tacho ranks by Self unless asked. In the call tree only a fork is indented:
a line without a branch is called by the line above it.

The heading says how far to trust the profile: how many samples were lost, how
many have a name, and how many stacks are whole. Notes at the end give the cause
and the remedy of each lack.

# KEYS

*Enter*, *Esc*
	Go deeper, from a function to its lines and instructions; go back.

*a*, *c*, *C*
	Show the selected function's code, callers or callees.

*1*, *2*, *3*, *4*
	List functions, source lines, libraries or threads.

*/*, *e*, *i*
	Search; show the next event; show what could not be measured.

*?*, *q*
	List all keys; quit.

# EXIT STATUS

@exit-read

# ENVIRONMENT

@env-colour
@env-symbols

# FILES

@files-recording
@files-symbols

# SEE ALSO

*tacho*(1), *tacho-record*(1), *tacho-annotate*(1), *tacho-script*(1), *tacho-diff*(1)
