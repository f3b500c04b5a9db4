#include "net/tables/pack.h"

#include <archive.h>
#include <archive_entry.h>
#include <fnmatch.h>
#include <limits.h>
#include <sys/stat.h>

#include "base/destination.h"
#include "base/error.h"
#include "base/file.h"
#include "event/tables/mapfile.h"
#include "event/tables/sources.h"

DEFINE_RELEASE(struct archive, archive_free)
DEFINE_RELEASE(struct archive_entry, archive_entry_free)

/* The last @count components of @path, or NULL if it has fewer. */
static const char *last_components(const char *path, size_t count)
{
	for (const char *at = path + strlen(path); at > path; at--)
		if (at[-1] == '/' && --count == 0)
			return at;
	return count == 1 ? path : NULL;
}

/* Where the cache keeps the entry @path, by how its name ends; false if it is no table. */
static bool place_in_cache(const char *path, char name[PATH_MAX])
{
	static const struct {
		const char *folder, *ending;
		bool near_top;
	} places[] = {
		{ LINUX_FOLDER, "arch/x86/" MAPFILE_NAME },
		{ LINUX_FOLDER, "arch/x86/*/*.json" },
		{ LINUX_FOLDER, "arch/arm64/" MAPFILE_NAME },
		{ LINUX_FOLDER, "arch/arm64/*.json" },
		{ LINUX_FOLDER, "arch/arm64/*/*/*.json" },
		{ LINUX_FOLDER, "arch/arm64/*/*/sys/*.json" },
		{ LINUX_FOLDER, "COPYING", true },
		{ INTEL_FOLDER, "[A-Z]*/events/*.json" },
		{ INTEL_FOLDER, "[A-Z]*/metrics/*.json" },
		{ INTEL_FOLDER, MAPFILE_NAME, true },
		{ INTEL_FOLDER, "LICENSE", true },
	};
	bool near_top = !last_components(path, 3);

	for (size_t i = 0; i < ARRAY_SIZE(places); i++) {
		size_t components = 1;

		for (const char *c = places[i].ending; *c; c++)
			components += *c == '/';

		const char *ending = last_components(path, components);

		if (ending && (near_top || !places[i].near_top) &&
		    fnmatch(places[i].ending, ending, FNM_PATHNAME | FNM_PERIOD) == 0)
			return snprintf(name, PATH_MAX, "%s/%s", places[i].folder, ending) <
			       PATH_MAX;
	}
	return false;
}

static int damaged(struct archive *archive, struct tacho_error *err)
{
	return error_set(err, EBADMSG, "%s", archive_error_string(archive) ?: "it is damaged");
}

static int copy_entry(struct stage *stage, struct archive *archive, const char *name,
		      struct tacho_error *err)
{
	auto_close int fd = stage_create(stage, name, err);
	int status = min_of(fd, 0);
	char block[1 << 16];

	for (size_t size = 0; status == 0;) {
		la_ssize_t length = archive_read_data(archive, block, sizeof(block));

		if (length <= 0)
			return length < 0 ? damaged(archive, err) : 0;
		if ((size += (size_t)length) > TABLE_SIZE_LIMIT)
			return error_set(err, EFBIG, "%s is larger than %d MiB", name,
					 TABLE_SIZE_LIMIT >> 20);
		status = stage_write(stage, fd, block, (size_t)length, err);
	}
	return status;
}

static int read_entry(struct stage *stage, struct archive *archive, struct archive_entry *entry,
		      const char *path, struct tacho_error *err)
{
	char name[PATH_MAX];

	path = text_after(path, "./") ?: path;
	if (*path && !path_stays_inside(path))
		return error_set(err, EBADMSG, "its entry '%s' would lie outside the cache", path);
	if (!place_in_cache(path, name))
		return 0;
	if (archive_entry_filetype(entry) != AE_IFREG || archive_entry_hardlink(entry))
		return error_set(err, EBADMSG, "its entry '%s' is not a plain file", path);
	return copy_entry(stage, archive, name, err);
}

/* The entries of a directory have its own path, @prefix, before theirs. */
static int read_entries(struct stage *stage, struct archive *archive, const char *prefix,
			struct tacho_error *err)
{
	struct archive_entry *entry;
	int status = 0, got;

	while (status == 0 && (got = archive_read_next_header(archive, &entry)) != ARCHIVE_EOF) {
		if (got < ARCHIVE_WARN)
			return damaged(archive, err);

		const char *path = archive_entry_pathname(entry) ?: "";

		if (prefix) {
			archive_read_disk_descend(archive);
			path = text_after(path, prefix) ?: "";
			path += strspn(path, "/");
		}
		status = read_entry(stage, archive, entry, path, err);
	}
	return status;
}

static int open_archive(struct archive *archive, const char *path)
{
	/* Others would be handed to external programs. */
	archive_read_support_filter_gzip(archive);
	archive_read_support_filter_bzip2(archive);
	archive_read_support_filter_xz(archive);
	archive_read_support_filter_zstd(archive);
	archive_read_support_format_tar(archive);
	archive_read_support_format_zip(archive);
	return archive_read_open_filename(archive, text_equal(path, "-") ? NULL : path, 1 << 16);
}

int pack_read(struct stage *stage, const char *path, const char *label, struct tacho_error *err)
{
	struct stat file = { 0 };

	if (!text_equal(path, "-") && (stat(path, &file) < 0 || access(path, R_OK) < 0))
		return error_errno(err, "cannot read %s", label);

	bool directory = S_ISDIR(file.st_mode);
	auto_release(archive_free) struct archive *archive =
		directory ? archive_read_disk_new() : archive_read_new();

	if (!archive)
		return error_no_memory(err);
	if (directory)
		archive_read_disk_set_symlink_hybrid(archive);

	int opened =
		directory ? archive_read_disk_open(archive, path) : open_archive(archive, path);
	int status = opened < ARCHIVE_WARN ?
			     damaged(archive, err) :
			     read_entries(stage, archive, directory ? path : NULL, err);

	if (status < 0)
		error_context(err, "cannot unpack %s", label);
	return status;
}

static int write_entry(struct archive *archive, const char *root, const char *name,
		       struct tacho_error *err)
{
	auto_release(archive_entry_free) struct archive_entry *entry = archive_entry_new();
	auto_free char *text = NULL;
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s/%s", root, name);

	int status = entry ? table_text_read(path, &text, err) : error_no_memory(err);

	if (status < 0)
		return status;
	archive_entry_set_pathname(entry, name);
	archive_entry_set_mode(entry, AE_IFREG | 0644);
	archive_entry_set_mtime(entry, time(NULL), 0);
	archive_entry_set_size(entry, (la_int64_t)strlen(text));
	if (archive_write_header(archive, entry) < ARCHIVE_WARN ||
	    archive_write_data(archive, text, strlen(text)) < 0)
		return damaged(archive, err);
	return 0;
}

static int write_entries(const char *root, const struct names *names, int fd,
			 struct tacho_error *err)
{
	auto_release(archive_free) struct archive *archive = archive_write_new();
	int status = 0;

	if (!archive)
		return error_no_memory(err);
	if (archive_write_set_format_pax_restricted(archive) != ARCHIVE_OK ||
	    archive_write_add_filter_gzip(archive) != ARCHIVE_OK ||
	    archive_write_open_fd(archive, fd) != ARCHIVE_OK)
		return damaged(archive, err);
	vec_for_each(name, names)
		status = status ?: write_entry(archive, root, *name, err);
	return status == 0 && archive_write_close(archive) != ARCHIVE_OK ? damaged(archive, err) :
									   status;
}

int pack_write(const char *root, const struct names *names, const char *path,
	       struct tacho_error *err)
{
	auto_draft struct draft draft = { 0 };
	int status = draft_open(&draft, path, 0666, err);

	if (status < 0)
		return status;
	status = write_entries(root, names, draft.fd, err);
	if (status < 0)
		error_context(err, "cannot write %s", path);
	return status ?: draft_commit(&draft, err);
}
