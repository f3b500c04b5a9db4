*XDG_CACHE_DIR*, *XDG_CACHE_HOME*
	The first that is set takes the place of _~/.cache_.
