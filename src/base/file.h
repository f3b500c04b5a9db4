/* Opening and reading files, with the care that a tool run as root owes them. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>
#include <tacho.h>

/* Whether @owner is this user or root, who cannot be up to anything that this user could not do. */
bool file_owner_is_trusted(uid_t owner);

/* Opens @path to read only if it is a regular file. A descriptor, or a negative errno. */
int file_open_regular(const char *path);

/*
 * The same for a path that a recording or a binary names. It also refuses the files of /proc, /sys
 * and the like, since reading one can act on the system. @flags may be O_NOFOLLOW.
 */
int file_open_stored(int directory, const char *path, int flags);

/* Opens the user's input: a regular file, a pipe, or "-". -ENODEV for a device, unopened. */
int file_open_input(const char *path);

/* Describes the negative @status of opening or reading such an input, and gives it. */
int file_input_failed(const char *path, int status, struct tacho_error *err);

/*
 * Reads from @fd to its end into a new string, which the caller frees. Its length, or a negative
 * errno: -EFBIG past @limit bytes.
 */
ssize_t file_read_all(int fd, size_t limit, char **text);

/* 0 or a negative errno. */
int file_write_all(int fd, const void *bytes, size_t size);

/*
 * Opens @path to write, creating it with @mode if it is missing, which @created then says. It
 * keeps the old contents, so that a run that fails loses nothing, and refuses a link or a FIFO
 * that another user may have planted. A descriptor, or a negative errno.
 */
int file_open_output(const char *path, mode_t mode, bool *created, struct tacho_error *err);
