#include "stream/window.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/macros.h"

/* Small enough to leave the cache to the tables that the records go into. */
#define READ_SIZE ((size_t)32 << 10)

int window_open(struct window *window, const char *path)
{
	struct stat about;

	*window = (struct window){ .fd = file_open_input(path) };
	if (window->fd < 0 || fstat(window->fd, &about) < 0)
		return window->fd < 0 ? window->fd : -errno;
	window->seekable = S_ISREG(about.st_mode);
	window->size = window->seekable ? (uint64_t)about.st_size : UINT64_MAX;
	return vec_reserve(&window->bytes, 2 * READ_SIZE);
}

void window_close(struct window *window)
{
	if (window->fd >= 0)
		close(window->fd);
	vec_free(&window->bytes);
}

/* Forgets what lies before @offset. */
static void drop_before(struct window *window, uint64_t offset)
{
	size_t dropped = min_of(offset - window->offset, window->bytes.len);

	window->bytes.len -= dropped;
	memmove(window->bytes.at, window->bytes.at + dropped, window->bytes.len);
	window->offset = window->seekable ? offset : window->offset + dropped;
}

/* The memory grows with what has really been read, whatever size was asked for. */
static bool read_more(struct window *window)
{
	uint64_t end = window->offset + window->bytes.len;

	if (!window->failure)
		window->failure = vec_reserve(&window->bytes, window->bytes.len + READ_SIZE);
	if (window->failure)
		return false;

	uint8_t *to = window->bytes.at + window->bytes.len;
	ssize_t got =
		TEMP_FAILURE_RETRY(window->seekable ? pread(window->fd, to, READ_SIZE, (off_t)end) :
						      read(window->fd, to, READ_SIZE));

	if (got < 0)
		window->failure = -errno;
	else if (got == 0)
		window->size = end;
	else
		window->bytes.len += (size_t)got;
	return got > 0;
}

bool window_move(struct window *window, uint64_t offset, uint64_t size)
{
	if (offset > window->size || size > window->size - offset ||
	    (!window->seekable && offset < window->offset))
		return false;
	do {
		if (window->offset != offset)
			drop_before(window, offset);
		if (window->offset == offset && window->bytes.len >= size)
			return true;
	} while (read_more(window));
	return false;
}
