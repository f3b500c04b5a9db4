/* The board as a result, for the dashboard. */
#pragma once

#include "analysis/live/board.h"
#include "result/result.h"

/*
 * Adds "panels" for the last tick, the "parts" of @level and the wholes above them, and their
 * "history" from the tick @from on. That has a bounded number of rows, oldest first: "next" in
 * "serve" is the tick to ask for after them.
 */
void board_report(const struct board *board, enum level level, uint64_t from,
		  struct result *result);
