#include "stream/replacement.h"

#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>

#include "base/clock.h"
#include "base/error.h"
#include "base/text.h"

int replacement_plan(struct replacement *file, const char *path, struct tacho_error *err)
{
	struct stat about;

	*file = (struct replacement){ path, DESTINATION_NONE, -1, REPLACES_NO_NAME };
	if (text_equal(path, "-"))
		return error_set(err, EINVAL, "a recording cannot go to standard output");

	int status = destination_find(&file->to, path, 0, err);

	if (status < 0)
		return status;
	snprintf(file->aside, sizeof(file->aside), "tacho-earlier-%d-%" PRIx64, getpid(),
		 clock_now_ns());
	if (fstatat(file->to.directory, file->to.name, &about, AT_SYMLINK_NOFOLLOW) < 0)
		file->kind = REPLACES_NOTHING;
	else if (S_ISREG(about.st_mode))
		file->kind = REPLACES_FILE;
	else if (!S_ISCHR(about.st_mode))
		return error_set(err, EINVAL, "cannot write %s: it is not a regular file", path);
	return 0;
}

static int rename_beside(const struct replacement *file, const char *from, const char *to)
{
	return renameat(file->to.directory, from, file->to.directory, to);
}

/* Always a new file, so that no earlier owner, link or mode lets another user read it. */
int replacement_create(struct replacement *file, struct tacho_error *err)
{
	int flags = file->kind == REPLACES_NO_NAME ? O_WRONLY | O_NOCTTY | O_NOFOLLOW :
						     O_RDWR | O_CREAT | O_EXCL;

	if (file->kind != REPLACES_FILE || rename_beside(file, file->to.name, file->aside) == 0)
		file->fd = openat(file->to.directory, file->to.name, flags | O_CLOEXEC, 0600);
	if (file->fd >= 0)
		return 0;
	if (file->kind == REPLACES_NOTHING)
		file->kind = REPLACES_NO_NAME;
	return error_errno(err, "cannot write %s", file->path);
}

/* If it cannot be renamed, it stays where it is. */
const char *replacement_keep(struct replacement *file)
{
	char old[NAME_MAX + sizeof(".old")];
	struct stat about;

	if (file->kind != REPLACES_FILE ||
	    fstatat(file->to.directory, file->aside, &about, AT_SYMLINK_NOFOLLOW) < 0)
		return NULL;
	if (about.st_size == 0) {
		unlinkat(file->to.directory, file->aside, 0);
		return NULL;
	}
	snprintf(old, sizeof(old), "%s.old", file->to.name);
	snprintf(file->kept, sizeof(file->kept), "%.*s%s",
		 (int)(text_basename(file->path) - file->path), file->path,
		 rename_beside(file, file->aside, old) == 0 ? old : file->aside);
	return file->kept;
}

void replacement_undo(const struct replacement *file)
{
	if (file->kind == REPLACES_FILE)
		rename_beside(file, file->aside, file->to.name);
	else if (file->kind == REPLACES_NOTHING)
		unlinkat(file->to.directory, file->to.name, 0);
}

void replacement_close(struct replacement *file)
{
	close_at_scope_end(&file->fd);
	destination_close(&file->to);
}
