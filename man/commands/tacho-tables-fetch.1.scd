# DESCRIPTION

Downloads Intel's perfmon tables and those of Linux, for this CPU unless another
is named. Nothing in the cache changes until every file has arrived and parsed.
The tables keep their licences, which are copied along.

A mirror replaces both upstreams. A URL that ends like an archive is taken for
one: a pack, or a release of Linux or perf. Any other is a copy of Intel's
repository.

# EXIT STATUS

@exit-read

# ENVIRONMENT

*https_proxy*, *http_proxy*, *no_proxy*
	The proxy, as for *curl*(1).

@env-cache

# FILES

@files-cache

# SEE ALSO

*tacho-tables*(1), *tacho-tables-pack*(1)
