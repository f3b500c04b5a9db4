/*
 * Counting inside functions of a program that was not built for it. A run goes
 *
 *	target_open, functions_open, target_start, target_wait until false, functions_report
 *
 * Probes at a function's entry and exits each take a sample of the thread's counters. Counters that
 * are sampled in this way cannot be inherited, so a helper process follows the target with ptrace
 *and gives each new thread its own before it runs.
 */
#pragma once

#include "result/result.h"
#include "target/target.h"

struct functions;

/* Each of @names is "NAME" or "NAME@FILE". @events is NULL for the default events. */
int functions_open(struct target *target, const char *const *names, size_t count,
		   const char *events, struct functions **functions, struct tacho_error *err);

/* Ends the counting, and adds a "counters" row for each function, thread and event. */
int functions_report(struct functions *functions, struct result *result, struct tacho_error *err);

/* Waits until the probes are gone. */
void functions_free(struct functions *functions);
DEFINE_RELEASE(struct functions, functions_free)
#define auto_functions auto_release(functions_free)
