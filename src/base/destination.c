#include "base/destination.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/vfs.h>

#include "base/clock.h"
#include "base/error.h"
#include "base/file.h"
#include "base/text.h"

#define LINK_LIMIT 40 /* the kernel's */
#define TREE_DEPTH_LIMIT 64
#define NAME_TRIES 100
#define LOOK (O_PATH | O_CLOEXEC)

struct walk {
	const char *path; /* as the user gave it */
	unsigned int flags;
	int links;
	struct tacho_error *err;
};

static int walk_to(struct walk *walk, struct destination *at, const char *path, bool enter_last);

static int failed(const struct walk *walk, int code)
{
	return error_system(walk->err, code, "cannot write %s", walk->path);
}

static int move_into(const struct walk *walk, struct destination *at, int directory)
{
	if (directory < 0)
		return failed(walk, errno);
	destination_close(at);
	at->directory = directory;
	return 0;
}

static int refuse_link(const struct walk *walk, const char *name, bool is_last)
{
	error_describe(walk->err, EPERM, "cannot write %s: %s is a link that another user made",
		       walk->path, is_last ? "it" : name);
	error_remedy(walk->err, "remove the link or choose another name");
	return -EPERM;
}

/* Nobody plants these, and the text of one, such as "pipe:[7]", need not be a path. */
static bool is_made_by_kernel(int link)
{
	struct statfs system;

	return fstatfs(link, &system) == 0 && system.f_type == PROC_SUPER_MAGIC;
}

static int follow(struct walk *walk, struct destination *at, int link, uid_t owner, bool enter)
{
	char target[PATH_MAX] = "", name[NAME_MAX + 1];
	bool trusted = file_owner_is_trusted(owner);
	struct stat reached;

	if (is_made_by_kernel(link))
		return enter ? move_into(walk, at, openat(at->directory, at->name, LOOK)) : 0;
	if (!trusted && !enter)
		return refuse_link(walk, at->name, true);
	if (++walk->links > LINK_LIMIT)
		return failed(walk, ELOOP);
	if (readlinkat(link, "", target, sizeof(target) - 1) < 0)
		return failed(walk, errno);
	text_copy(name, sizeof(name), at->name);

	/* No directory is made where a link points. */
	unsigned int flags = walk->flags;

	walk->flags &= ~DESTINATION_MAKE_PARENTS;

	int status = walk_to(walk, at, target, enter);

	walk->flags = flags;
	if (status == 0 && !trusted &&
	    (fstat(at->directory, &reached) < 0 || reached.st_uid != owner))
		return refuse_link(walk, name, false);
	return status;
}

/* Deals with at->name: goes into it if @enter, and otherwise only past a link. */
static int step(struct walk *walk, struct destination *at, bool enter)
{
	if (!enter && !(walk->flags & DESTINATION_FOLLOW))
		return 0;
	if (enter && (walk->flags & DESTINATION_MAKE_PARENTS) &&
	    mkdirat(at->directory, at->name, 0777) < 0 && errno != EEXIST)
		return failed(walk, errno);

	/* Only O_DIRECTORY sets off an automount. */
	int directory =
		enter ? openat(at->directory, at->name, LOOK | O_NOFOLLOW | O_DIRECTORY) : -1;

	if (directory >= 0)
		return move_into(walk, at, directory);

	auto_close int fd = openat(at->directory, at->name, LOOK | O_NOFOLLOW);
	struct stat about;

	if (fd < 0 || fstat(fd, &about) < 0)
		return !enter && errno == ENOENT ? 0 : failed(walk, errno);
	if (S_ISLNK(about.st_mode))
		return follow(walk, at, fd, about.st_uid, enter);
	return enter ? failed(walk, ENOTDIR) : 0;
}

static int walk_to(struct walk *walk, struct destination *at, const char *path, bool enter_last)
{
	int status = *path ? 0 : failed(walk, ENOENT);

	if (status == 0 && (*path == '/' || at->directory < 0))
		status = move_into(walk, at, open(*path == '/' ? "/" : ".", LOOK));
	for (bool is_last = false; status == 0 && !is_last;) {
		path += strspn(path, "/");

		size_t length = strcspn(path, "/");

		if (length > NAME_MAX)
			return failed(walk, ENAMETOOLONG);
		text_copy(at->name, length ? length + 1 : 2, length ? path : ".");
		path += length;
		is_last = !*path;
		status = step(walk, at, !is_last || enter_last);
	}
	return status;
}

int destination_find(struct destination *destination, const char *path, unsigned int flags,
		     struct tacho_error *err)
{
	struct walk walk = { .path = path, .flags = flags, .err = err };

	*destination = DESTINATION_NONE;
	return walk_to(&walk, destination, path, false);
}

void destination_close(struct destination *destination)
{
	if (destination->directory >= 0)
		close(take_fd(&destination->directory));
}

int destination_create_beside(const struct destination *destination, mode_t mode,
			      char name[NAME_MAX + 1])
{
	int fd = -EEXIST;

	for (int i = 0; fd == -EEXIST && i < NAME_TRIES; i++) {
		snprintf(name, NAME_MAX + 1, "%.240s.%06x", destination->name,
			 (unsigned int)(clock_now_ns() & 0xffffff));
		fd = openat(destination->directory, name, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC,
			    mode);
		fd = fd < 0 ? -errno : fd;
	}
	if (fd < 0)
		name[0] = '\0';
	return fd;
}

static void remove_at(int parent, const char *name, int depth)
{
	if (unlinkat(parent, name, 0) == 0 || depth > TREE_DEPTH_LIMIT)
		return;

	int fd = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	auto_closedir DIR *directory = fd < 0 ? NULL : fdopendir(fd);

	if (!directory && fd >= 0)
		close(fd);
	for (const struct dirent *entry; directory && (entry = readdir(directory));)
		if (!text_equal(entry->d_name, ".") && !text_equal(entry->d_name, ".."))
			remove_at(fd, entry->d_name, depth + 1);
	unlinkat(parent, name, AT_REMOVEDIR);
}

void destination_remove_tree(const char *path)
{
	auto_destination struct destination at = DESTINATION_NONE;

	if (destination_find(&at, path, 0, NULL) == 0)
		remove_at(at.directory, at.name, 0);
}

void destination_remove(const char *path)
{
	auto_destination struct destination at = DESTINATION_NONE;

	if (destination_find(&at, path, DESTINATION_FOLLOW, NULL) == 0)
		unlinkat(at.directory, at.name, 0);
}

int draft_open(struct draft *draft, const char *path, mode_t mode, struct tacho_error *err)
{
	const struct destination *at = &draft->destination;
	struct stat old;

	*draft = (struct draft){ .fd = -1, .path = path };

	int status = destination_find(&draft->destination, path, DESTINATION_FOLLOW, err);

	if (status < 0)
		return status;
	if (text_equal(path, "-") ||
	    (fstatat(at->directory, at->name, &old, AT_SYMLINK_NOFOLLOW) == 0 &&
	     !S_ISREG(old.st_mode)))
		return error_set(err, EINVAL, "cannot write %s: it is not a regular file", path);
	draft->fd = destination_create_beside(at, mode, draft->name);
	return draft->fd < 0 ? error_system(err, -draft->fd, "cannot write %s", path) : 0;
}

int draft_commit(struct draft *draft, struct tacho_error *err)
{
	const struct destination *at = &draft->destination;

	if (fsync(draft->fd) < 0 ||
	    renameat(at->directory, draft->name, at->directory, at->name) < 0)
		return error_errno(err, "cannot write %s", draft->path);
	draft->name[0] = '\0';
	return 0;
}

void draft_close(struct draft *draft)
{
	if (!draft->path)
		return;
	if (draft->name[0])
		unlinkat(draft->destination.directory, draft->name, 0);
	if (draft->fd >= 0)
		close(draft->fd);
	destination_close(&draft->destination);
}
