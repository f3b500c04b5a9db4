/* One count in the output of perf stat, and the pieces that its layouts share. */
#pragma once

#include "capture/tally.h"

/* No line of perf's is longer. */
#define LONGEST_LINE 2048
#define LINE_NAME_SIZE 256

struct line {
	double time;	    /* NAN unless it is an interval's */
	struct scope scope; /* without its strings */
	struct value value; /* without its unit */
	bool has_fraction;
	char event[LINE_NAME_SIZE], cgroup[LINE_NAME_SIZE], unit[32], comm[64];
	double running_ns, running_percent, spread_percent, cpus_used; /* NAN where absent */
};

static inline struct line empty_line(void)
{
	return (struct line){ .time = NAN,
			      .running_ns = NAN,
			      .running_percent = NAN,
			      .spread_percent = NAN,
			      .cpus_used = NAN };
}

/* Each layout's reader says whether @text is a count, and may leave @line changed if it is not. */
bool line_read_plain(const char *text, struct line *line);
bool line_read_json(const char *text, struct line *line);

#define SEPARATOR_SIZE 16

/* Tries @separator first, and leaves in it the one that fits. @terse allows lines without times. */
bool line_read_separated(const char *text, char separator[SEPARATOR_SIZE], bool terse,
			 struct line *line);

/* The next four give what follows the thing that @text starts with, or NULL if it is not there. */

/* A number whose digits are not grouped, with a decimal point or comma. */
const char *take_decimal(const char *text, double *number);

/* A count with any locale's grouping, or "<not counted>" or "<not supported>". */
const char *take_value(const char *text, struct line *line);

/* An interval's end, which has nine decimals. */
const char *take_time(const char *text, struct line *line);

/* "CPU3", "S0", "S0-D0", "S0-D0-C3", "S0-C3" or "N1". */
const char *take_place(const char *text, struct line *line);

/* Whether the @length bytes at @text are a thread, "comm-1234". */
bool read_thread(const char *text, size_t length, struct line *line);

/* Whether it could be an event's name; and whether it could hardly be anything else. */
bool may_be_event(const char *name);
bool is_surely_event(const char *name);

static inline bool is_digit(char character)
{
	return character >= '0' && character <= '9';
}

static inline bool scope_sums_cpus(const struct scope *scope)
{
	return scope->split != SPLIT_NONE && scope->split != SPLIT_CPU &&
	       scope->split != SPLIT_THREAD;
}
