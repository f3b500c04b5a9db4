#include "cli/top/held_output.h"

#include <fcntl.h>
#include <sys/mman.h>

#include "base/cleanup.h"
#include "base/error.h"
#include "base/file.h"

/* A pipe without a writer reads as /dev/null does, which a bare container may lack. */
static int open_nothing(void)
{
	int ends[2];

	if (pipe2(ends, O_CLOEXEC) < 0)
		return -1;
	close(ends[1]);
	return ends[0];
}

int held_output_divert(struct held_output *held, struct tacho_error *err)
{
	auto_close int nothing = open_nothing();

	held->file = tmpfile() ?: fdopen(memfd_create("output", 0), "w+");
	if (nothing < 0 || !held->file || fcntl(fileno(held->file), F_SETFD, FD_CLOEXEC) < 0)
		return error_errno(err, "cannot make a temporary file for the command's output");
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++) {
		int saved = isatty(fd) ? fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1) : -1;

		if (saved < 0)
			continue;
		held->saved[fd] = saved;
		dup2(fd == STDIN_FILENO ? nothing : fileno(held->file), fd);
	}
	return 0;
}

void held_output_restore(struct held_output *held)
{
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++) {
		if (!held->saved[fd])
			continue;
		dup2(held->saved[fd], fd);
		close(held->saved[fd]);
		held->saved[fd] = 0;
	}
}

void held_output_release(struct held_output *held)
{
	char block[BUFSIZ];

	for (ssize_t got;
	     held->file &&
	     (got = pread(fileno(held->file), block, sizeof(block), held->released)) > 0 &&
	     file_write_all(STDOUT_FILENO, block, (size_t)got) == 0;)
		held->released += got;
}

void held_output_close(struct held_output *held)
{
	held_output_release(held);
	if (held->file)
		fclose(take_pointer(held->file));
}
