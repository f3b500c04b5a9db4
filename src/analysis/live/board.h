/* The state of a live view: for each part of the machine, its totals and its recent panels. */
#pragma once

#include <tacho.h>

#include "analysis/live/history.h"
#include "base/map.h"
#include "base/vec.h"
#include "host/topology.h"

enum level {
	LEVEL_MACHINE, /* or the processes that are watched in its place */
	LEVEL_SOCKET,
	LEVEL_CORE,
	LEVEL_CGROUP,
};

/* The panels of one interval, and the two sides of each one's ratio. */
struct point {
	struct amount above[PANELS], below[PANELS];
	struct value values[PANELS];
};

/* A quantity is counted in the smallest parts that have it, and summed into those above. */
struct part {
	enum level level;
	struct part *parent; /* NULL for the machine and for a cgroup */
	int socket;
	char *name;	       /* "", a number, or a path; printable UTF-8 */
	struct amounts latest; /* counted here in the last interval */
	struct amounts total;  /* counted here since the start */
	struct amounts summed; /* in the last interval, here and below */
	struct point point;
	struct history history;
};

struct board {
	struct VEC_OF(
		struct part *) parts; /* the machine first, and a parent before its children */
	struct map places;
	struct tacho_error gaps[QUANTITIES]; /* why the machine last lacked each */
	struct result *facts;		     /* "machine", "run", and the notes */
	size_t length;			     /* of each history */
	double *times;			     /* at which the ticks ended, since the epoch */
	uint64_t ticks;			     /* intervals so far */
	uint64_t interval_ns;
	double seconds; /* that they cover */
	bool user_only; /* the kernel's share of the cores' counts was denied */
	bool per_cgroup;
	size_t cgroups_left_out;
};

/* 0 or -ENOMEM. */
int board_open(struct board *board, size_t length, uint64_t interval_ns);
void board_free(struct board *board);

static inline struct part *board_machine(const struct board *board)
{
	return board->parts.at[0];
}

/* These add the part if it is new. NULL when out of memory. */
struct part *board_socket(struct board *board, int socket);
struct part *board_core(struct board *board, struct cpu_place place);
struct part *board_add_cgroup(struct board *board, const char *path);

void board_remove_cgroup(struct board *board, struct part *cgroup);

/* Between these two, the caller adds to the parts' latest amounts. */
void board_begin_tick(struct board *board);
void board_end_tick(struct board *board, double seconds);

/*
 * @text with %XX for '%' and for each byte of what is not printable UTF-8, so that names that
 * differ stay different. The caller frees it. NULL when out of memory.
 */
char *board_printable(const char *text);

/* The level that @name spells, or -EINVAL. */
int level_find(const char *name);
const char *level_name(enum level level);
