#include "host/files.h"

#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>

#include "base/cleanup.h"
#include "base/file.h"
#include "host/kernel.h"

/* Far above the largest such file, the symbol table of a kernel with many modules. */
#define FILE_LIMIT ((size_t)256 << 20)

static const char *root_path(enum host_root root)
{
	if (root == HOST_TASKS)
		return "/proc";
	return root == HOST_SYS ? kernel_sysfs_root() : kernel_procfs_root();
}

/* A path too long for the buffer is left empty, which no call can open. */
PRINTF_LIKE(3, 0)
static void format_path(char path[PATH_MAX], enum host_root root, const char *format, va_list args)
{
	int used = snprintf(path, PATH_MAX, "%s/", root_path(root));

	if (used >= PATH_MAX ||
	    vsnprintf(path + used, (size_t)(PATH_MAX - used), format, args) >= PATH_MAX - used)
		path[0] = '\0';
}

/* Formats the calling function's variable arguments into @path. */
#define FORMAT_PATH(path, root, format)                                                            \
	({                                                                                         \
		va_list args;                                                                      \
		va_start(args, format);                                                            \
		format_path(path, root, format, args);                                             \
		va_end(args);                                                                      \
		path;                                                                              \
	})

static int open_path(const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);

	return fd < 0 ? -errno : fd;
}

static ssize_t read_path(const char *path, char *text, size_t size)
{
	auto_close int fd = open_path(path);

	text[0] = '\0';
	if (fd < 0)
		return fd;

	ssize_t length = read(fd, text, size - 1);

	if (length < 0)
		return -errno;
	if (length && text[length - 1] == '\n')
		length--;
	text[length] = '\0';
	return length;
}

static ssize_t read_whole_path(const char *path, char **text)
{
	auto_close int fd = open_path(path);

	return fd < 0 ? fd : file_read_all(fd, FILE_LIMIT, text);
}

int host_open(enum host_root root, const char *format, ...)
{
	char path[PATH_MAX];

	return open_path(FORMAT_PATH(path, root, format));
}

DIR *host_open_dir(enum host_root root, const char *format, ...)
{
	char path[PATH_MAX];

	return opendir(FORMAT_PATH(path, root, format));
}

ssize_t host_read(char *text, size_t size, enum host_root root, const char *format, ...)
{
	char path[PATH_MAX];

	return read_path(FORMAT_PATH(path, root, format), text, size);
}

ssize_t host_read_all(char **text, enum host_root root, const char *format, ...)
{
	char path[PATH_MAX];

	return read_whole_path(FORMAT_PATH(path, root, format), text);
}

ssize_t host_read_link(char *text, size_t size, enum host_root root, const char *format, ...)
{
	char path[PATH_MAX];
	ssize_t length = readlink(FORMAT_PATH(path, root, format), text, size - 1);

	text[length < 0 ? 0 : length] = '\0';
	return length < 0 ? -errno : length;
}

int host_read_number(int64_t *number, enum host_root root, const char *format, ...)
{
	char path[PATH_MAX], text[64], *end;
	ssize_t length = read_path(FORMAT_PATH(path, root, format), text, sizeof(text));

	if (length < 0)
		return (int)length;

	int64_t parsed = text_after(text, "0x") ? (int64_t)strtoull(text, &end, 16) :
						  strtoll(text, &end, 10);

	if (end == text)
		return -EINVAL;
	*number = parsed;
	return 0;
}

int host_read_ids(struct ids *ids, enum host_root root, const char *format, ...)
{
	char path[PATH_MAX];
	auto_free char *text = NULL;
	ssize_t length = read_whole_path(FORMAT_PATH(path, root, format), &text);

	return length < 0 ? (int)length : text_to_ids(text, ids);
}

int host_list_ids(struct ids *ids, enum host_root root, const char *format, ...)
{
	char path[PATH_MAX];
	auto_closedir DIR *dir = opendir(FORMAT_PATH(path, root, format));
	uint64_t id;

	if (!dir)
		return -errno;
	for (const struct dirent *entry; (entry = readdir(dir));)
		if (text_to_u64(entry->d_name, &id) == 0 && id <= INT_MAX &&
		    vec_push(ids, (int)id) < 0)
			return -ENOMEM;
	ids_sort(ids);
	return 0;
}

const char *host_find_key(const char *text, const char *key)
{
	for (const char *line = text; *line;) {
		const char *after = text_after(line, key);
		const char *end = strchrnul(line, '\n');

		if (after) {
			const char *value = after + strspn(after, " \t");

			if (*value == ':')
				return value + 1 + strspn(value + 1, " \t");
			/* "model name : x" is not a value of "model". */
			if (value > after && !memchr(value, ':', (size_t)(end - value)))
				return value;
		}
		line = *end ? end + 1 : end;
	}
	return NULL;
}

int64_t host_key_number(const char *text, const char *key)
{
	const char *value = host_find_key(text, key);

	return value ? strtoll(value, NULL, 10) : -ENOENT;
}
