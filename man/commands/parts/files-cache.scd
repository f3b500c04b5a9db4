_~/.cache/tacho/tables_
	The vendors' tables of events and metrics, from *tacho-tables-fetch*(1).
