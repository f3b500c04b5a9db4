# DESCRIPTION

Shows the samples of the last seconds in the browser of *tacho-report*(1). Every
page stays live, down to the instruction. Without a target it watches the whole
machine, or your own processes if you may not. It ends by printing the last table
and what it could not measure.

While the browser has the terminal, a program that tacho runs reads _/dev/null_,
and its output is held and shown afterwards.

# KEYS

Those of *tacho-report*(1), and:

*p*, *z*
	Pause; forget the samples so far.

*q*
	Quit. That ends a program that tacho runs with SIGTERM, and leaves a process
	of *-p* running.

# EXIT STATUS

@exit-run

# ENVIRONMENT

@env-colour
@env-symbols
@env-tables

# FILES

@files-symbols

# SEE ALSO

*tacho*(1), *tacho-record*(1), *tacho-report*(1), *tacho-serve*(1)
