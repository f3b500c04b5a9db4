/*
 * Which code the samples fell in. While records arrive it only counts each distinct stack;
 * names are looked up afterwards, once for each address.
 */
#pragma once

#include "analysis/profile/filter.h"
#include "analysis/profile/keys.h"
#include "analysis/profile/weight.h"
#include "base/cleanup.h"
#include "result/result.h"

enum profile_order {
	PROFILE_BY_SELF,
	PROFILE_BY_TOTAL,
	PROFILE_SELF_ONLY, /* and no rows for code that only calls */
};

enum profile_tree {
	PROFILE_NO_TREE,
	PROFILE_TREE_OF_FUNCTIONS,
	PROFILE_TREE_OF_LINES,
};

/* What they point to must outlive the profile. */
struct profile_options {
	struct profile_keys keys; /* for profile_add_rows() */
	enum profile_order order;
	enum profile_tree tree; /* whether it also fills "call_trees" */
	bool with_callers;
	uint64_t max_depth;   /* of a stack, from its innermost frame; 0 for any */
	bool with_inlined;    /* inlined functions are frames of their own among the callers */
	bool all_inlined;     /* also those of the kernel and of the system's libraries */
	bool with_threads;    /* whatever the keys: for profile_walk() */
	bool with_branches;   /* for profile_add_branches() */
	double percent_limit; /* rows below it are left out */
	const struct filter *filter; /* may be NULL */
	struct symbols_options symbols;
	bool live; /* the records come from a capture, not from a file */
};

struct profile;

/* NULL when out of memory. @recording must outlive it. */
struct profile *profile_new(const struct recording *recording,
			    const struct profile_options *options);
void profile_free(struct profile *profile);
DEFINE_RELEASE(struct profile, profile_free)
#define auto_profile auto_release(profile_free)

struct record_sink profile_sink(struct profile *profile);
struct symbols *profile_symbols(const struct profile *profile);

/* Forgets the samples, and keeps the threads, their maps and the symbols. */
void profile_clear(struct profile *profile);

/* The samples that have one event, thread and stack. */
struct profile_entry {
	uint32_t event;
	const struct thread *thread; /* without with_threads, NULL or another of the same name */
	struct weight weight;
	const struct frame *frames; /* innermost first; borrowed */
	size_t depth;
	uint32_t stack;	  /* the same number for the same frames */
	uint32_t leader;  /* the event that took the samples */
	const char *wait; /* what off-CPU samples waited on, or NULL */
};

/* Visits what passes the filter. Gives 0, -ENOMEM, or the first negative value of @visit. */
int profile_walk(struct profile *profile,
		 int (*visit)(void *context, const struct profile_entry *entry), void *context);

/*
 * Percentages are shares of an event's period. Events of one name, as a hybrid CPU has, count as
 * one in all tables but "events". Notes say why code that matters has no names. docs/report.md
 * lists the keys of each table.
 */

/* Fills "events". Once rows were added, it also says how many samples have names and stacks. */
void profile_add_events(const struct profile *profile, struct result *result);

/* Fills "profile" with a row for each event and combination of the sort keys. */
int profile_add_rows(struct profile *profile, struct result *result, struct tacho_error *err);

/* Fills "call_trees" alone, which profile_add_rows() otherwise does. 0 or -ENOMEM. */
int profile_add_call_trees(struct profile *profile, struct result *result);

/* Fills "branches" with the taken branches that the samples hold, from function to function. */
int profile_add_branches(struct profile *profile, struct result *result, struct tacho_error *err);

/*
 * Adds the rows of one event to two tables, hottest first:
 *
 *	"profile"  event, dso, symbol, samples, period, percent, and the function's hottest own
 *		   file and line
 *	"lines"    event, dso, symbol, file, line, samples, period, percent, text; function, in
 *		   which the line is written; inlined, the library function that it stands in for
 *
 * What is not known is null. To be quick, it leaves a binary with a tiny share in one row without
 * a symbol, and finds lines only for functions that matter.
 */
int profile_add_hottest(struct profile *profile, const char *event, struct result *result,
			struct tacho_error *err);
