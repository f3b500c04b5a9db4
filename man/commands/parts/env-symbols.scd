*DEBUGINFOD_URLS*
	The servers that *--debuginfod* asks for files. Without that option, tacho
	does not use the network.
