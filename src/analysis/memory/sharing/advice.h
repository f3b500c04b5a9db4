/* What to say about contended lines, and what to do about them. */
#pragma once

#include "analysis/memory/sharing/parties.h"

struct advice {
	const char *pattern; /* names the case, for programs */
	const char *summary;
	const char *fix;
};

/* The texts live in @result. The line's kind must be known. */
struct advice advise_on_line(const struct lines_seen *seen, const struct contended_line *line,
			     const struct parties *parties, struct result *result);

/* For the @count lines that one function contends on, of which @line is the worst. */
struct advice advise_on_scatter(const struct lines_seen *seen, const struct contended_line *line,
				const struct parties *parties, size_t count, struct result *result);
