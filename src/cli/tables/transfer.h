/*
 * Loading libcurl and libarchive takes longer than most of tacho's runs, so `tacho tables` hands
 * their work to a program of its own:
 *
 *	tacho-tables fetch CPU [URL...]
 *	tacho-tables pack CPU FILE
 *	tacho-tables install CPU FILE...
 *
 * CPU is a normalised id, or TRANSFER_ALL_CPUS. It is installed beside tacho.
 */
#pragma once

#define TRANSFER_PROGRAM "tacho-tables"
#define TRANSFER_ALL_CPUS "all"

/* Each takes such a command line and gives an exit status. The first becomes that program. */
int transfer_hand_over(int argc, char **argv);
int transfer_run(int argc, char **argv);
