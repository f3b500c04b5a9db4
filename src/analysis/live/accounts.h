/* What the kernel accounts for in procfs, with no perf events and for any user. */
#pragma once

#include "analysis/live/board.h"
#include "base/text.h"

/* A total that the kernel keeps. All zeroes has not been seen yet. */
struct account {
	double total;
	bool seen;
};

/* What was added since the last look, which is absent at the first. NAN is no @total. */
struct amount account_look(struct account *account, double total);

/* The "some" total of a pressure file, in seconds; or NAN. */
double account_parse_pressure(const char *text);

/* All zeroes, until the first look. */
struct accounts {
	struct map cpus;
	struct map threads;
	struct account pressure, switches, faults;
	uint64_t looks;
};

/*
 * Both add to the board's latest amounts, for an interval of @seconds. They come after the perf
 * events, and stand in for those that gave nothing. 0 or -ENOMEM.
 */
int accounts_of_machine(struct accounts *accounts, struct board *board, double seconds);
int accounts_of_processes(struct accounts *accounts, struct board *board, const struct ids *pids,
			  double seconds);

void accounts_free(struct accounts *accounts);
