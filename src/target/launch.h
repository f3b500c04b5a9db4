/* A command that is forked first and held before its exec, so that events can be opened on it. */
#pragma once

#include "base/arena.h"
#include "target/signals.h"
#include "target/target.h"

struct launch {
	pid_t pid; /* 0 when there is none */
	int gate;  /* -1 once released */
	const char *program;
};

/* The file that execvp() would run, or NULL. */
const char *launch_find_program(const char *name, struct arena *arena);

int launch_prepare(struct launch *launch, char **command, const struct signals *signals,
		   struct tacho_error *err);

/* Lets it exec. If that fails, @outcome says so. */
int launch_release(struct launch *launch, struct target_outcome *outcome, struct tacho_error *err);

/* Fills in @outcome if the command has ended, and leaves it unreaped so that procfs keeps it. */
void launch_check(const struct launch *launch, struct target_outcome *outcome);

/* Reaps a command that has ended or was never released. One that runs is left alone. */
void launch_close(struct launch *launch);
