/* Completing a command line from the tables of commands and options. */
#pragma once

#include <stdio.h>

/*
 * @words follow "tacho" and end in NULL. The last, which may be empty, is the one at the cursor.
 * Writes what may take its place, as cli/help/offers.h describes.
 */
void complete_line(char *const *words, FILE *out);
