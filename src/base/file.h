/* Opening and reading files, with the care that a tool run as root owes them. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>
#include <tacho.h>

/* Opens @path to read only if it is a regular file. A descriptor, or a negative errno. */
int file_open_regular(const char *path);

/*
 * Reads from @fd to its end into a new string, which the caller frees. Its length, or a negative
 * errno: -EFBIG past @limit bytes.
 */
ssize_t file_read_all(int fd, size_t limit, char **text);

/* 0 or a negative errno. */
int file_write_all(int fd, const void *bytes, size_t size);

/*
 * Opens @path to write, creating it with @mode if it is missing, which @created then says. It
 * keeps the old contents, so that a run that fails loses nothing, and refuses a symbolic link
 * that another user made. A descriptor, or a negative errno.
 */
int file_open_output(const char *path, mode_t mode, bool *created, struct tacho_error *err);
