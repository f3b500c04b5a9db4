# DESCRIPTION

Shows the source lines and the instructions of a recording's hottest functions, or
of _FUNCTION_, each with its share of the function's samples. Source needs a
program built with *-g*. Assembly needs nothing, and recordings from x86-64 and
arm64 are read on either.

Unless the event is precise, a sample lands just after the slow instruction. A
bracket marks an innermost loop. Inlined library code counts for the line that
calls it. With call stacks, the column *Calls* holds the time spent in what each
line or instruction calls.

A JSON result holds the code, so *-i* can show it without the binaries.

# EXIT STATUS

@exit-read

# ENVIRONMENT

@env-colour
@env-symbols

# FILES

@files-recording
@files-symbols

# SEE ALSO

*tacho*(1), *tacho-record*(1), *tacho-report*(1), *tacho-top*(1)
