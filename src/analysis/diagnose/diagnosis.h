/*
 * One run of a target under every instrument that the machine allows, and what follows from it:
 *
 *	diagnosis_open, target_start, diagnosis_wait until it gives 0, diagnosis_finish
 *
 * Only the time split is essential. Any other instrument that cannot be had becomes a note.
 */
#pragma once

#include "result/result.h"
#include "target/target.h"

struct diagnosis;

/* What the result holds beyond the usual. */
struct diagnosis_options {
	bool with_stacks; /* "call_trees", and the "path" of hot code */
	bool with_code;	  /* "code": the source and instructions of the hottest functions */
	bool debuginfod;  /* names and lines that have to be fetched */
};

/* @target must outlive it. */
int diagnosis_open(struct target *target, const struct diagnosis_options *options,
		   struct diagnosis **opened, struct tacho_error *err);

/* Observes for a moment. 1 while the run goes on, 0 once it has ended, or a negative errno. */
int diagnosis_wait(struct diagnosis *diagnosis, struct tacho_error *err);

size_t diagnosis_thread_count(const struct diagnosis *diagnosis);

/* Adds the tables, the notes, the verdict, and after it the other findings, costliest first. */
int diagnosis_finish(struct diagnosis *diagnosis, struct result *result, struct tacho_error *err);

void diagnosis_free(struct diagnosis *diagnosis);
DEFINE_RELEASE(struct diagnosis, diagnosis_free)
