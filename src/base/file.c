#include "base/file.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <sys/vfs.h>

#include "base/destination.h"
#include "base/error.h"
#include "base/text.h"

#define READ_SIZE 4096
#define NULL_DEVICE makedev(1, 3)

bool file_owner_is_trusted(uid_t owner)
{
	struct stat root;

	/* In a user namespace, root's files have another number. */
	return owner == 0 || owner == geteuid() || (stat("/", &root) == 0 && owner == root.st_uid);
}

/* Merely opening a device can act on it, so a file is looked at first, with O_PATH. */
static int look_at(int directory, const char *path, int flags, struct stat *about)
{
	auto_close int seen = openat(directory, path, O_PATH | O_CLOEXEC | flags);

	return seen < 0 || fstat(seen, about) < 0 ? -errno : take_fd(&seen);
}

/* Opens the very file that was @seen. Without /proc, whatever is at @path now has to do. */
static int open_seen(int seen, int directory, const char *path, int flags)
{
	char way[32];

	flags |= O_CLOEXEC | O_NOCTTY;
	snprintf(way, sizeof(way), "/proc/self/fd/%d", seen);

	int fd = open(way, flags & ~O_NOFOLLOW);

	if (fd < 0 && errno == ENOENT)
		fd = openat(directory, path, flags);
	return fd < 0 ? -errno : fd;
}

static bool is_kernel_interface(int fd)
{
	struct statfs system;

	if (fstatfs(fd, &system) < 0)
		return false;
	switch ((uint32_t)system.f_type) {
	case PROC_SUPER_MAGIC:
	case SYSFS_MAGIC:
	case DEBUGFS_MAGIC:
	case TRACEFS_MAGIC:
	case SECURITYFS_MAGIC:
	case CGROUP_SUPER_MAGIC:
	case CGROUP2_SUPER_MAGIC:
	case BPF_FS_MAGIC:
	case EFIVARFS_MAGIC:
	case PSTOREFS_MAGIC:
		return true;
	default:
		return false;
	}
}

static int open_regular(int directory, const char *path, int flags, bool only_stored)
{
	struct stat about = { 0 };
	auto_close int seen = look_at(directory, path, flags, &about);

	if (seen < 0)
		return seen;
	if (!S_ISREG(about.st_mode) || (only_stored && is_kernel_interface(seen)))
		return S_ISDIR(about.st_mode) ? -EISDIR : -EINVAL;
	return open_seen(seen, directory, path, O_RDONLY | O_NONBLOCK | flags);
}

int file_open_regular(const char *path)
{
	return open_regular(AT_FDCWD, path, 0, false);
}

int file_open_stored(int directory, const char *path, int flags)
{
	return open_regular(directory, path, flags, true);
}

static int open_standard_input(void)
{
	int fd = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);

	return fd < 0 ? -errno : fd;
}

static bool is_standard_input(const struct stat *file)
{
	struct stat input;

	return fstat(STDIN_FILENO, &input) == 0 && input.st_dev == file->st_dev &&
	       input.st_ino == file->st_ino;
}

int file_open_input(const char *path)
{
	if (text_equal(path, "-"))
		return open_standard_input();

	struct stat about = { 0 };
	auto_close int seen = look_at(AT_FDCWD, path, 0, &about);

	if (seen < 0)
		return seen;
	/* At a terminal, /dev/stdin is a device, but one that is open already. */
	if (S_ISBLK(about.st_mode) || (S_ISCHR(about.st_mode) && about.st_rdev != NULL_DEVICE))
		return is_standard_input(&about) ? open_standard_input() : -ENODEV;
	return S_ISDIR(about.st_mode) ? -EISDIR : open_seen(seen, AT_FDCWD, path, O_RDONLY);
}

int file_input_failed(const char *path, int status, struct tacho_error *err)
{
	if (status == -ENODEV)
		return error_set(err, ENODEV, "cannot read %s: it is a device", path);
	return error_system(err, -status, "cannot read %s", path);
}

/* What a regular file has left to read; 0 for a pipe, and in /proc. */
static size_t size_left(int fd)
{
	struct stat about;

	if (fstat(fd, &about) < 0 || !S_ISREG(about.st_mode))
		return 0;

	off_t at = lseek(fd, 0, SEEK_CUR);

	return at >= 0 && at < about.st_size ? (size_t)(about.st_size - at) : 0;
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
		/* Once the first block is full, ask rather than read up to the limit. */
		if (bytes.len > limit || (bytes.len == (size_t)got && got >= READ_SIZE &&
					  size_left(fd) > limit - bytes.len))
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

/* What @file is, if another user may have put it in @directory to catch the output; or NULL. */
static const char *trap_in(int directory, const struct stat *file)
{
	struct stat parent;

	if (fstat(directory, &parent) < 0 ||
	    (file_owner_is_trusted(parent.st_uid) && !(parent.st_mode & S_IWOTH)))
		return NULL;
	if (S_ISFIFO(file->st_mode) && !file_owner_is_trusted(file->st_uid) &&
	    file->st_uid != parent.st_uid)
		return "a FIFO that another user made";
	if (!S_ISDIR(file->st_mode) && file->st_nlink > 1)
		return "a hard link that another user may have made";
	return NULL;
}

static int open_existing(const struct destination *at, const char *path, struct tacho_error *err)
{
	/* The only links that are left are those of /proc, to which /dev/stdout leads. */
	bool in_proc = is_kernel_interface(at->directory);
	int flags = in_proc ? 0 : O_NOFOLLOW;
	struct stat about = { 0 };
	auto_close int seen = look_at(at->directory, at->name, flags, &about);
	const char *trap = seen < 0 || in_proc ? NULL : trap_in(at->directory, &about);

	if (trap) {
		error_describe(err, EPERM, "cannot write %s: it is %s", path, trap);
		error_remedy(err, "remove it or choose another name");
		return -EPERM;
	}

	int fd = seen < 0 ? seen : open_seen(seen, at->directory, at->name, O_WRONLY | flags);

	return fd < 0 ? error_system(err, -fd, "cannot write %s", path) : fd;
}

int file_open_output(const char *path, mode_t mode, bool *created, struct tacho_error *err)
{
	auto_destination struct destination at = DESTINATION_NONE;
	int status = destination_find(&at, path, DESTINATION_FOLLOW, err);

	*created = false;
	if (status < 0)
		return status;

	int fd = openat(at.directory, at.name, O_WRONLY | O_CLOEXEC | O_CREAT | O_EXCL, mode);

	*created = fd >= 0;
	if (fd < 0 && errno == EEXIST)
		return open_existing(&at, path, err);
	return fd < 0 ? error_errno(err, "cannot write %s", path) : fd;
}
