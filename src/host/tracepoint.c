#include "host/tracepoint.h"

#include <fnmatch.h>

#include "base/cleanup.h"
#include "base/error.h"
#include "host/files.h"

/* Before Linux 4.1 it was a part of debugfs. */
static const char *const roots[] = { "kernel/tracing/events", "kernel/debug/tracing/events" };

static int find_root(const char **root, struct tacho_error *err)
{
	int code = ENODEV;

	for (size_t i = 0; i < ARRAY_SIZE(roots); i++) {
		auto_closedir DIR *dir = host_open_dir(HOST_SYS, "%s", roots[i]);

		*root = roots[i];
		if (dir)
			return 0;
		if (errno == EACCES)
			code = EACCES;
	}
	if (code == EACCES) {
		error_describe(err, code, "only root may read the list of tracepoints");
		error_remedy(err, "run tacho with sudo");
	} else {
		error_describe(err, code, "tracefs, which lists the tracepoints, is not mounted");
		error_remedy(err, "sudo mount -t tracefs nodev /sys/kernel/tracing");
	}
	return -code;
}

static bool entry_matches(const struct dirent *entry, const char *pattern)
{
	return entry->d_name[0] != '.' && fnmatch(pattern, entry->d_name, 0) == 0;
}

static int find_in_system(const char *root, const char *system, const char *event,
			  struct arena *arena, struct tracepoints *found)
{
	auto_closedir DIR *dir = host_open_dir(HOST_SYS, "%s/%s", root, system);
	int64_t id;

	for (const struct dirent *entry; dir && (entry = readdir(dir));) {
		if (!entry_matches(entry, event) ||
		    host_read_number(&id, HOST_SYS, "%s/%s/%s/id", root, system, entry->d_name) < 0)
			continue;

		const char *name = arena_printf(arena, "%s:%s", system, entry->d_name);

		if (!name || vec_push(found, (struct tracepoint){ name, (uint64_t)id }) < 0)
			return -ENOMEM;
	}
	return 0;
}

static int compare_tracepoints(const void *a, const void *b)
{
	return strcmp(((const struct tracepoint *)a)->name, ((const struct tracepoint *)b)->name);
}

int tracepoints_find(const char *system, const char *event, struct arena *arena,
		     struct tracepoints *found, struct tacho_error *err)
{
	const char *root;
	int status = find_root(&root, err);

	if (status < 0)
		return status;

	auto_closedir DIR *dir = host_open_dir(HOST_SYS, "%s", root);

	for (const struct dirent *entry; dir && (entry = readdir(dir));)
		if (entry_matches(entry, system) &&
		    find_in_system(root, entry->d_name, event, arena, found) < 0)
			return error_no_memory(err);
	vec_sort(found, compare_tracepoints);
	return 0;
}

ssize_t tracepoints_read(const char *name, const char *file, char **text)
{
	const char *root, *colon = strchr(name, ':');
	int status = find_root(&root, NULL);

	return status < 0 ? status :
			    host_read_all(text, HOST_SYS, "%s/%.*s/%s/%s", root,
					  (int)(colon - name), name, colon + 1, file);
}
