/* The file that TACHO_OUTPUT names. */
#pragma once

#include <tacho.h>

/* Both give a pattern that the caller frees, or NULL. A NULL @directory adds nothing. */
char *region_file_in(const char *directory, const char *pattern);

/* @pattern made absolute, as the program may change directory. */
char *region_file_anchor(const char *pattern);

/*
 * Writes @text to the file that @pattern names, in which "%p" is the process id and "%%" a percent
 * sign. A file that has contents is first renamed to NAME.1, or the next free number. A pipe, a
 * device or a symbolic link is appended to.
 */
int region_file_write(const char *pattern, const char *text, struct tacho_error *err);
