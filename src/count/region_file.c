#include "count/region_file.h"

#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>

#include "base/destination.h"
#include "base/error.h"
#include "base/file.h"

static char *close_text(FILE *stream, char **text)
{
	return fclose(stream) == 0 ? take_pointer(*text) : NULL;
}

char *region_file_in(const char *directory, const char *pattern)
{
	auto_free char *text = NULL;
	size_t size;
	FILE *stream = open_memstream(&text, &size);

	if (!stream)
		return NULL;
	for (const char *at = directory; at && *at; at++) {
		if (*at == '%')
			fputc('%', stream);
		fputc(*at, stream);
	}
	fprintf(stream, "%s%s", directory ? "/" : "", pattern);
	return close_text(stream, &text);
}

char *region_file_anchor(const char *pattern)
{
	auto_free char *directory = *pattern == '/' ? NULL : getcwd(NULL, 0);

	return region_file_in(directory, pattern);
}

static char *expand(const char *pattern)
{
	auto_free char *text = NULL;
	size_t size;
	FILE *stream = open_memstream(&text, &size);

	if (!stream)
		return NULL;
	for (const char *at = pattern; *at; at++) {
		if (at[0] != '%' || (at[1] != 'p' && at[1] != '%'))
			fputc(*at, stream);
		else if (*++at == 'p')
			fprintf(stream, "%d", getpid());
		else
			fputc('%', stream);
	}
	return close_text(stream, &text);
}

/* The caller holds the file's lock, so no other process is choosing a number. */
static int move_aside(const struct destination *at, const char *path, struct tacho_error *err)
{
	char aside[NAME_MAX + 16];
	struct stat taken;
	unsigned int number = 0;

	do
		snprintf(aside, sizeof(aside), "%s.%u", at->name, ++number);
	while (fstatat(at->directory, aside, &taken, AT_SYMLINK_NOFOLLOW) == 0);
	if (renameat(at->directory, at->name, at->directory, aside) < 0)
		return error_errno(err, "cannot rename %s", path);
	return 0;
}

/* 1 if @fd may be written to, and 0 if @path is to be opened again. */
static int claim(int fd, const char *path, struct tacho_error *err)
{
	auto_destination struct destination at = DESTINATION_NONE;
	int status = destination_find(&at, path, 0, err);
	struct stat opened, named;

	if (status < 0)
		return status;
	/* Without locks, the files of processes that do not end at once are still kept. */
	while (flock(fd, LOCK_EX) < 0 && errno == EINTR)
		;
	if (fstat(fd, &opened) < 0 ||
	    fstatat(at.directory, at.name, &named, AT_SYMLINK_NOFOLLOW) < 0)
		return errno == ENOENT ? 0 : error_errno(err, "cannot write %s", path);
	if (!S_ISREG(named.st_mode))
		return 1;
	if (opened.st_ino != named.st_ino)
		return 0;
	return opened.st_size == 0 ? 1 : move_aside(&at, path, err);
}

int region_file_write(const char *pattern, const char *text, struct tacho_error *err)
{
	auto_free char *path = expand(pattern);

	while (path) {
		bool created;
		auto_close int fd = file_open_output(path, 0666, &created, err);
		int status = fd < 0 ? fd : claim(fd, path, err);

		if (status < 0)
			return status;
		if (status == 0)
			continue;
		lseek(fd, 0, SEEK_END);
		status = file_write_all(fd, text, strlen(text));
		return status < 0 ? error_system(err, -status, "cannot write %s", path) : 0;
	}
	return error_no_memory(err);
}
