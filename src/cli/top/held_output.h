/* Keeps a command off the terminal while a full-screen view has it, and shows its output later. */
#pragma once

#include <stdio.h>
#include <tacho.h>

/* All zeroes holds nothing. */
struct held_output {
	FILE *file;
	off_t released;
	int saved[3]; /* tacho's own descriptors while they are diverted, or 0 */
};

/*
 * Around the fork of the command: those of its output streams that are a terminal go to a
 * temporary file, and a terminal as its input becomes /dev/null.
 */
int held_output_divert(struct held_output *held, struct tacho_error *err);
void held_output_restore(struct held_output *held);

/* Copies what has been held since the last call to standard output. */
void held_output_release(struct held_output *held);

/* Releases the rest. */
void held_output_close(struct held_output *held);
