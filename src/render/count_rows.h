/* Walking a result's "counters" and "metrics" together, one scope and period at a time. */
#pragma once

#include "result/result.h"

struct row_span {
	const struct table *table;
	size_t first, end;
};

/* The rows with one run, time, place and region. Start with all zeroes. */
struct count_block {
	struct row_span counters, metrics;
	const struct row *label; /* any of them */
};

/* Moves to the next block. False at the end, or at the rows of regions, which come last. */
bool count_block_next(const struct result *result, struct count_block *block);

/* The block's first metric that explains @counter and, unless that is NULL, is called @name. */
const struct row *count_block_metric(const struct count_block *block, const struct row *counter,
				     const char *name);

struct place_name {
	char text[64];
};

/* As perf writes it: "CPU3", "S0-D0-C2", "N1" or "comm-1234". Empty if the row is not split. */
struct place_name count_row_place(const struct row *row);

bool rows_share_block(const struct row *a, const struct row *b);
