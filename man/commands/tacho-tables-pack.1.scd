# DESCRIPTION

Writes the cache's tables, for this CPU unless another is named, to _FILE_. For a
server without a network, get its CPU id from *tacho tables* there, fetch and pack
the tables of that id elsewhere, and give the file to *tacho-tables-install*(1) on
the server.

# EXIT STATUS

@exit-read

# ENVIRONMENT

@env-cache

# FILES

_tacho-tables.tar.gz_
	The pack, unless another file is named.

@files-cache

# SEE ALSO

*tacho-tables*(1), *tacho-tables-fetch*(1), *tacho-tables-install*(1)
