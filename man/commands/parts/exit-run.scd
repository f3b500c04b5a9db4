If tacho ran a command, the status is the command's, or 128 plus the signal that
ended it. It is 0 if tacho ran none, or ended it after *--duration*. Otherwise:

*2*
	A usage error.

*125*
	tacho failed.

*126*, *127*
	The command cannot be run, or was not found.
