#include "net/tables/stage.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <fts.h>
#include <sys/file.h>
#include <sys/stat.h>

#include "base/destination.h"
#include "base/error.h"
#include "base/file.h"
#include "event/tables/mapfile.h"
#include "event/tables/shelf.h"

DEFINE_RELEASE(FTS, fts_close)

static FTS *walk(const char *root)
{
	return fts_open((char *[]){ (char *)root, NULL },
			FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, NULL);
}

/* Finds @name below @directory, and makes the directories that lead to it. */
static int find_below(struct stage *stage, struct destination *at, const char *directory,
		      const char *name, struct tacho_error *err)
{
	const char *path = arena_printf(&stage->arena, "%s/%s", directory, name);

	return path ? destination_find(at, path, DESTINATION_MAKE_PARENTS, err) :
		      error_no_memory(err);
}

static int lock_and_clear(struct stage *stage, const char *root)
{
	auto_destination struct destination cache = DESTINATION_NONE, fresh = DESTINATION_NONE;
	int status = find_below(stage, &cache, stage->cache, ".", NULL);

	if (status < 0)
		return status;
	stage->lock = openat(cache.directory, ".", O_RDONLY | O_CLOEXEC);
	if (stage->lock < 0 || flock(stage->lock, LOCK_EX) < 0)
		return -errno;
	/* A run that was killed may have left one. */
	destination_remove_tree(root);
	status = destination_find(&fresh, root, 0, NULL);
	if (status == 0 && mkdirat(fresh.directory, fresh.name, 0777) < 0)
		return -errno;
	return status;
}

int stage_open(struct stage *stage, struct tacho_error *err)
{
	*stage = (struct stage){ .lock = -1 };
	stage->cache = sources_cache(&stage->arena);
	if (!stage->cache)
		return error_set(err, ENOENT, "there is no cache: set HOME or XDG_CACHE_HOME");

	const char *root = arena_printf(&stage->arena, "%s.new", stage->cache);
	int status = root ? lock_and_clear(stage, root) : -ENOMEM;

	if (status == 0) {
		stage->root = root;
		return 0;
	}
	if (status == -EPERM)
		error_describe(err, EPERM,
			       "cannot write the cache %s: another user's link leads to it",
			       stage->cache);
	else
		error_describe_system(err, -status, "cannot write the cache %s", stage->cache);
	error_remedy(err, "XDG_CACHE_HOME chooses another place");
	return status;
}

void stage_close(struct stage *stage)
{
	if (stage->root)
		destination_remove_tree(stage->root);
	if (stage->lock >= 0)
		close(stage->lock);
	arena_free(&stage->arena);
}

int stage_create(struct stage *stage, const char *name, struct tacho_error *err)
{
	if (!path_stays_inside(name))
		return error_set(err, EBADMSG, "'%s' would lie outside the cache", name);
	if (++stage->files > STAGE_FILES_LIMIT)
		return error_set(err, E2BIG, "there are more than %d tables", STAGE_FILES_LIMIT);

	auto_destination struct destination at = DESTINATION_NONE;
	int status = find_below(stage, &at, stage->root, name, err);

	if (status < 0)
		return status;
	/* An archive may hold a name twice. */
	unlinkat(at.directory, at.name, 0);

	int fd = openat(at.directory, at.name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);

	return fd < 0 ? error_errno(err, "cannot write %s in %s", name, stage->root) : fd;
}

int stage_write(struct stage *stage, int fd, const void *bytes, size_t size,
		struct tacho_error *err)
{
	stage->bytes += size;
	if (stage->bytes > STAGE_BYTES_LIMIT)
		return error_set(err, EFBIG, "the tables take more than 1 GiB");

	int status = file_write_all(fd, bytes, size);

	return status < 0 ? error_system(err, -status, "cannot write in %s", stage->root) : 0;
}

static bool is_table(const char *path)
{
	return fnmatch("*.json", path, 0) == 0;
}

/* A source needs its map file, and its licence goes with it. */
static bool is_needed(const struct table_sources *sources, const char *path)
{
	size_t directory = (size_t)(text_basename(path) - path);

	vec_for_each(source, sources) {
		if (!is_table(path) && strncmp(path, source->root, directory - 1) == 0)
			return true;
		vec_for_each(file, &source->files)
			if (text_equal(file->path, path))
				return true;
	}
	return false;
}

int tables_select_files(const char *root, const char *cpu_id, struct arena *arena,
			struct names *names, struct tacho_error *err)
{
	auto_call(sources_free) struct table_sources sources = { 0 };
	auto_release(fts_close) FTS *tree = walk(root);
	int status = cpu_id ? sources_find_in(cpu_id, root, arena, &sources, err) : 0;
	bool any_table = false;

	for (const FTSENT *entry; status == 0 && tree && (entry = fts_read(tree));) {
		const char *path = entry->fts_path;

		if (entry->fts_info != FTS_F || (cpu_id && !is_needed(&sources, path)))
			continue;

		const char *name = arena_string(arena, path + strlen(root) + 1);

		if (!name || vec_push(names, name) < 0)
			return error_no_memory(err);
		any_table |= is_table(name);
	}
	if (!any_table)
		names->len = 0;
	vec_sort(names, names_compare);
	return status;
}

static int check_file(struct stage *stage, const char *name, struct tacho_error *err)
{
	const char *path = arena_printf(&stage->arena, "%s/%s", stage->root, name);
	auto_vec struct map_rows rows = { 0 };
	struct json_object *json = NULL;
	auto_free char *text = NULL;
	int status = path ? table_text_read(path, &text, err) : error_no_memory(err);

	if (status == 0 && is_table(name))
		status = json_parse_table(name, text, &json, err);
	json_object_put(json);
	if (status == 0 && text_equal(text_basename(name), MAPFILE_NAME) &&
	    (status = mapfile_parse(text, &rows, err)) < 0)
		error_context(err, "%s", name);
	return status;
}

/* Every file in a directory of Linux's counts, so those of an earlier release must go. */
static void remove_outdated(const struct stage *stage, const struct names *names,
			    struct arena *arena)
{
	auto_vec struct names old = { 0 };

	tables_select_files(stage->cache, NULL, arena, &old, NULL);
	vec_for_each(name, &old) {
		size_t directory = (size_t)(text_basename(*name) - *name);
		bool replaced = false;

		if (!text_after(*name, LINUX_FOLDER) || !is_table(*name) ||
		    bsearch(name, names->at, names->len, sizeof(*name), names_compare))
			continue;
		vec_for_each(fresh, names)
			replaced |= is_table(*fresh) &&
				    text_basename(*fresh) == *fresh + directory &&
				    strncmp(*fresh, *name, directory) == 0;
		if (replaced)
			destination_remove_tree(arena_printf(arena, "%s/%s", stage->cache, *name) ?:
							"");
	}
}

static int move_file(struct stage *stage, const char *name, struct tacho_error *err)
{
	auto_destination struct destination from = DESTINATION_NONE, to = DESTINATION_NONE;
	int status = find_below(stage, &from, stage->root, name, err) ?:
			     find_below(stage, &to, stage->cache, name, err);

	if (status == 0 && renameat(from.directory, from.name, to.directory, to.name) < 0)
		return error_errno(err, "cannot write %s/%s", stage->cache, name);
	return status;
}

int stage_commit(struct stage *stage, const char *cpu_id, struct tacho_error *err)
{
	auto_vec struct names names = { 0 };
	int status = tables_select_files(stage->root, cpu_id, &stage->arena, &names, err);

	vec_for_each(name, &names)
		status = status ?: check_file(stage, *name, err);
	/* The map files go last, so that they never lead to what is not there yet. */
	for (int tables = 1; tables >= 0; tables--)
		vec_for_each(name, &names)
			if (status == 0 && is_table(*name) == tables)
				status = move_file(stage, *name, err);
	if (status == 0 && names.len)
		remove_outdated(stage, &names, &stage->arena);
	return status ?: (int)names.len;
}
