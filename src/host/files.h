/* The small text files of sysfs and procfs. Every call gives a negative errno when it fails. */
#pragma once

#include <dirent.h>
#include <stdint.h>
#include <sys/types.h>

#include "base/macros.h"
#include "base/text.h"

enum host_root {
	HOST_SYS,   /* "devices/system/cpu/online" */
	HOST_PROC,  /* files about the machine: "sys/kernel/nmi_watchdog" */
	HOST_TASKS, /* files about a process: "self/maps", "12/task/13/stat" */
};

/* A descriptor to read from. */
int host_open(enum host_root root, const char *format, ...) PRINTF_LIKE(2, 3);

/* NULL, with errno set, when it fails. */
DIR *host_open_dir(enum host_root root, const char *format, ...) PRINTF_LIKE(2, 3);

/* Up to @size - 1 bytes, in one read, without the final newline. Gives the length. */
ssize_t host_read(char *text, size_t size, enum host_root root, const char *format, ...)
	PRINTF_LIKE(4, 5);

/* A file of any length as a string that the caller frees. Gives the length. */
ssize_t host_read_all(char **text, enum host_root root, const char *format, ...) PRINTF_LIKE(3, 4);

/* Where a link points, cut to fit. Gives the length. */
ssize_t host_read_link(char *text, size_t size, enum host_root root, const char *format, ...)
	PRINTF_LIKE(4, 5);

/* A file that starts with a decimal or 0x number. */
int host_read_number(int64_t *number, enum host_root root, const char *format, ...)
	PRINTF_LIKE(3, 4);

/* Adds the numbers of a file such as "0-3,8" or "12 15" to @ids. */
int host_read_ids(struct ids *ids, enum host_root root, const char *format, ...) PRINTF_LIKE(3, 4);

/* Adds the names in a directory that are numbers to @ids. */
int host_list_ids(struct ids *ids, enum host_root root, const char *format, ...) PRINTF_LIKE(3, 4);

/* In lines of "key: value" or "key value", where the value of @key starts; or NULL. */
const char *host_find_key(const char *text, const char *key);

/* The decimal number that is the value of @key, or -ENOENT. */
int64_t host_key_number(const char *text, const char *key);
