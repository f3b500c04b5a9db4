#include "host/cgroup.h"

#include <fcntl.h>

#include "base/cleanup.h"
#include "base/error.h"
#include "host/files.h"

struct hierarchy {
	char mount[PATH_MAX];
	char root[PATH_MAX]; /* the cgroup that is mounted there: a container sees only its own */
	bool unified;
};

static bool list_has(const char *list, const char *word)
{
	for (const char *at = list; (at = strstr(at, word)); at++) {
		char after = at[strlen(word)];

		if ((at == list || at[-1] == ',') && (after == ',' || !after))
			return true;
	}
	return false;
}

/* A controller that is mounted in a version 1 hierarchy is absent from the unified one. */
static int find_hierarchy(const char *controller, struct hierarchy *found)
{
	auto_free char *mounts = NULL;
	ssize_t length = host_read_all(&mounts, HOST_TASKS, "self/mountinfo");
	int status = length < 0 ? (int)length : -ENOENT;

	for (char *rest = mounts, *line; (line = strsep(&rest, "\n"));) {
		const char *tail = strstr(line, " - cgroup");
		char type[16], options[256];

		if (!tail || sscanf(tail, " - %15s %*s %255s", type, options) != 2)
			continue;

		bool unified = text_equal(type, "cgroup2");

		if ((unified || list_has(options, controller)) &&
		    sscanf(line, "%*s %*s %*s %4095s %4095s", found->root, found->mount) == 2) {
			found->unified = unified;
			status = 0;
			if (!unified)
				break;
		}
	}
	return status;
}

int cgroup_open(const char *name, struct tacho_error *err)
{
	const int flags = O_RDONLY | O_DIRECTORY | O_CLOEXEC;
	struct hierarchy hierarchy;

	if (find_hierarchy("perf_event", &hierarchy) < 0)
		return error_set(err, ENOENT, "no cgroup hierarchy with perf events is mounted");

	const char *below_mount = text_after(name, hierarchy.mount);
	const char *relative = below_mount ? below_mount : name;
	auto_close int mount = open(hierarchy.mount, flags);

	relative += strspn(relative, "/");

	int fd = mount < 0 ? -1 : openat(mount, *relative ? relative : ".", flags);

	return fd < 0 ? error_errno(err, "cannot open cgroup %s in %s", name, hierarchy.mount) : fd;
}

int cgroup_of_cpu(pid_t pid, struct cgroup_place *place)
{
	auto_free char *groups = NULL;
	struct hierarchy hierarchy;
	int status = find_hierarchy("cpu", &hierarchy);

	if (status < 0)
		return status;
	host_read_all(&groups, HOST_TASKS, "%d/cgroup", pid);
	for (char *rest = groups, *line; (line = strsep(&rest, "\n"));) {
		strsep(&line, ":");

		const char *controllers = strsep(&line, ":");

		if (!line || (hierarchy.unified ? *controllers : !list_has(controllers, "cpu")))
			continue;

		const char *below_root = text_after(line, hierarchy.root);

		if (!below_root)
			return -ENOENT;
		below_root += strspn(below_root, "/");
		place->mount_length = strlen(hierarchy.mount);
		return snprintf(place->path, sizeof(place->path), "%s%s%s", hierarchy.mount,
				*below_root ? "/" : "", below_root) < PATH_MAX ?
			       0 :
			       -ENAMETOOLONG;
	}
	return -ENOENT;
}
