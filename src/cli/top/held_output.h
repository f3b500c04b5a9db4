/*
 * Keeps a command off the terminal while a full-screen view has it, and shows its output later. A
 * companion process holds that in memory, so no limit on files and no end of tacho's meets the
 * command.
 */
#pragma once

#include <sys/types.h>
#include <tacho.h>

/* All zeroes holds nothing. */
struct held_output {
	pid_t holder;
	int control;  /* a socket to it */
	int saved[3]; /* tacho's own descriptors while they are diverted, or 0 */
};

/*
 * Around the fork of the command: those of its output streams that are a terminal go to the holder,
 * and a terminal as its input becomes an empty pipe.
 */
int held_output_divert(struct held_output *held, struct tacho_error *err);
void held_output_restore(struct held_output *held);

/* Copies what has been held to standard output. What comes later follows at once. */
void held_output_release(struct held_output *held);

/* Releases the rest. The holder stays for as long as something can write to it. */
void held_output_close(struct held_output *held);
