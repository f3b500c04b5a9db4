/* What follows from the samples of CPU time. */
#pragma once

#include "analysis/diagnose/hot_groups.h"
#include "analysis/time/contention.h"

/* As time_percent_unqueued() gives it. A smaller finding may be added, in case it merges. */
#define HOT_CODE_LEAST_PERCENT 10

struct hot_code {
	struct hot_groups groups;
	const struct time_split *split;
	bool whole_stacks;
	bool covers_kernel; /* as hot_code_covers_kernel() */
	bool in_kernel;	    /* samples are taken there, too */
};

/*
 * Whether the samples stand for kernel time too.
 * ptrace finds it at the instruction that entered.
 */
bool hot_code_covers_kernel(const struct result *result);

/* The CPU time that all the samples stand for. */
double hot_code_sampled_seconds(const struct hot_code *code);

struct lock_code hot_code_in_locks(const struct hot_code *code);

/* Fills "areas": the share of each activity, and of the rest of each binary. */
void hot_code_add_areas(const struct hot_code *code, struct result *result);

/* Adds a finding for each costly group that no other finding explains. 0 or -ENOMEM. */
int hot_code_add_findings(const struct hot_code *code, struct result *result);
