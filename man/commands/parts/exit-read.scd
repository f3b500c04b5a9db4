*0*
	Success.

*2*
	A usage error.

*125*
	tacho failed.
