/*
 * tacho's signals during a run. They arrive on a descriptor, and each is told apart as sent to
 * tacho alone or to its whole process group, so that a command gets every signal exactly once.
 */
#pragma once

#include <signal.h>
#include <stdbool.h>
#include <tacho.h>

struct signals {
	int fd; /* readable when signals_next() has one */
	sigset_t taken, given_mask;
	struct sigaction given_child_action;
	pid_t witness;
	int witness_fd;
};

struct arrival {
	int number;
	pid_t sender;
	bool whole_group;
};

/* With @for_command, also takes the signals that are only to be passed on. */
int signals_take(struct signals *signals, bool for_command, struct tacho_error *err);

/* Whether SIGTSTP arrives like the others, in place of stopping tacho. */
void signals_take_suspension(struct signals *signals, bool take);

/* Puts back the settings that tacho was given. Safe in a forked child. */
void signals_restore(const struct signals *signals);

/* Before each command is forked: starts the process that tells the two apart. */
int signals_call_witness(struct signals *signals, struct tacho_error *err);

/* For when nothing is left to pass signals on to: its process ends while tacho reports. */
void signals_dismiss_witness(struct signals *signals);

/* Only after signals_take() succeeded. */
void signals_release(struct signals *signals);

/* False if none is pending. */
bool signals_next(struct signals *signals, struct arrival *arrival);
