# DESCRIPTION

Prints the CPU's id, how deep its top-down tree goes, and each table that tacho
finds for it, best first. It checks every record and formula of them.

# EXIT STATUS

@exit-read

# ENVIRONMENT

@env-tables
@env-cache

# FILES

@files-cache

# SEE ALSO

*tacho-tables*(1), *tacho-list*(1)
