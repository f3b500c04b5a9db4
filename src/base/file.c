#include "base/file.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "base/cleanup.h"
#include "base/error.h"
#include "base/vec.h"

#define READ_SIZE 4096

int file_open_regular(const char *path)
{
	struct stat status;

	/* Look first: merely opening a device can act on it. */
	if (stat(path, &status) < 0)
		return -errno;
	if (!S_ISREG(status.st_mode))
		return S_ISDIR(status.st_mode) ? -EISDIR : -EINVAL;

	auto_close int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);

	if (fd < 0 || fstat(fd, &status) < 0)
		return -errno;
	return S_ISREG(status.st_mode) ? take_fd(&fd) : -EINVAL;
}

ssize_t file_read_all(int fd, size_t limit, char **text)
{
	auto_vec struct VEC_OF(char) bytes = { 0 };

	for (;;) {
		if (vec_reserve(&bytes, bytes.len + READ_SIZE) < 0)
			return -ENOMEM;

		ssize_t got =
			TEMP_FAILURE_RETRY(read(fd, bytes.at + bytes.len, bytes.cap - bytes.len));

		if (got < 0)
			return -errno;
		if (got == 0)
			break;
		bytes.len += (size_t)got;
		if (bytes.len > limit)
			return -EFBIG;
	}
	bytes.at[bytes.len] = '\0';
	*text = take_pointer(bytes.at);
	return (ssize_t)bytes.len;
}

int file_write_all(int fd, const void *bytes, size_t size)
{
	for (size_t done = 0; done < size;) {
		ssize_t wrote =
			TEMP_FAILURE_RETRY(write(fd, (const char *)bytes + done, size - done));

		if (wrote < 0)
			return -errno;
		done += (size_t)wrote;
	}
	return 0;
}

int file_open_output(const char *path, mode_t mode, bool *created, struct tacho_error *err)
{
	const int flags = O_WRONLY | O_CLOEXEC | O_NOCTTY;
	int fd = open(path, flags | O_CREAT | O_EXCL, mode);
	struct stat link;

	*created = fd >= 0;
	if (fd < 0 && errno == EEXIST)
		fd = open(path, flags | O_NOFOLLOW);
	if (fd < 0 && errno == ELOOP && lstat(path, &link) == 0) {
		if (link.st_uid != geteuid() && link.st_uid != 0) {
			int code = error_set(err, EPERM,
					     "cannot write %s: it is a link that another user made",
					     path);

			error_remedy(err, "remove the link or choose another name");
			return code;
		}
		fd = open(path, flags | O_CREAT, mode);
	}
	return fd < 0 ? error_errno(err, "cannot write %s", path) : fd;
}
