*TACHO_TABLES*
	A directory of vendor tables, as with *--tables*. See *tacho-tables*(1).
