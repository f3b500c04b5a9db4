# DESCRIPTION

Lists the commands, or the options of one. *tacho* _COMMAND_ *--help* does the
same.

In JSON, each row of *commands* has *name*, *summary*, *usage*, *examples*,
*runs_command* and *options*. An option has *name*, *letter*, *argument*, *group*
and *help*, which is null for a spelling that is only kept for perf's users.

# EXIT STATUS

@exit-read

# SEE ALSO

*tacho*(1)
