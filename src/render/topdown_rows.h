/* Walking a result's "topdown", one tree at a time. */
#pragma once

#include "render/count_rows.h"
#include "render/render.h"

/* Moves @tree, which starts as all zeroes, to the next rows of one time, place and PMU. */
bool topdown_next_tree(const struct result *result, struct row_span *tree);

/* The first row of @tree whose @key is @text, or NULL. */
const struct row *topdown_find_row(const struct row_span *tree, const char *key, const char *text);

/* Level 1, the nodes over their thresholds, and those asked for. */
bool topdown_row_shown(const struct row *row, const struct render_options *options);

/* "S0-cpu_atom": on a hybrid CPU, a socket or a thread has a tree for each type of core. */
struct place_name topdown_row_place(const struct row *row);
