*NO_COLOR*
	If it is set and not empty, text on a terminal has no colour.
