/* What the commands that measure a live target share. */
#pragma once

#include "cli/options.h"
#include "result/result.h"
#include "target/target.h"

/* Both fill a struct target_spec: -p, -t and --duration; -a, -C and -G. */
extern const struct option_spec task_option_specs[];
extern const struct option_spec cpu_option_specs[];

/* Whether @spec has -p or -t; -a, -C or -G; any of these, or a command in @words. */
static inline bool run_names_tasks(const struct target_spec *spec)
{
	return spec->pids.len || spec->tids.len;
}

static inline bool run_names_cpus(const struct target_spec *spec)
{
	return spec->all_cpus || spec->cpus.len || spec->cgroup;
}

static inline bool run_names_target(const struct target_spec *spec, char **words)
{
	return words[0] || run_names_tasks(spec) || run_names_cpus(spec);
}

/* Takes @words as the command. A failure is a usage error: no target, or two that conflict. */
int run_choose_target(struct target_spec *spec, char **words, struct tacho_error *err);

/* Like fail(), but with status 126 or 127 if the command could not be run. @target may be NULL. */
int run_fail(const struct target *target, const struct tacho_error *err);

/* Fails a run that has begun. That takes nothing from the command, which runs on to its end. */
int run_give_up(struct target *target, const struct tacho_error *err);

/* @target may be NULL, as for the next. */
bool run_has_begun(const struct target *target);

/* run_give_up() if it has, and otherwise run_fail(). */
int run_abandon(struct target *target, const struct tacho_error *err);

/*
 * Fills the result's "run" object: "target" in words, whether that is a command that tacho
 * "launched", "elapsed_seconds", how it "ended", and a command's "exit_status" and "signal". Notes
 * threads that were missed.
 */
void run_describe(const struct target *target, struct result *result);

/* Call it after the report: waits for the command, and gives tacho's exit status. */
int run_finish(struct target *target);
