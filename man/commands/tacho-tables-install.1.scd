# DESCRIPTION

Copies tables into the cache from a pack, from an archive of Intel's perfmon or of
Linux, or from a directory. It takes those of every CPU unless one is named.

Only plain files with a table's name are taken from an archive, and one with a
path that leaves it is refused whole. Nothing in the cache changes until every
file has parsed.

# EXIT STATUS

@exit-read

# ENVIRONMENT

@env-cache

# FILES

@files-cache

# SEE ALSO

*tacho-tables*(1), *tacho-tables-pack*(1)
