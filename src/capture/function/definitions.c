#include "capture/function/definitions.h"

#include <fcntl.h>
#include <inttypes.h>
#include <sched.h>
#include <sys/mount.h>

#include "base/clock.h"
#include "base/error.h"
#include "base/file.h"
#include "event/open.h"
#include "host/kernel.h"

#define TRACEFS "/sys/kernel/tracing"

static int open_list(struct definitions *definitions)
{
	auto_close int tracefs = open(TRACEFS, O_PATH | O_CLOEXEC);

	/* Never O_TRUNC, which removes everyone's probes. */
	if (tracefs >= 0)
		definitions->list =
			openat(tracefs, "uprobe_events", O_WRONLY | O_APPEND | O_CLOEXEC);
	if (definitions->list < 0)
		return -errno;
	definitions->tracefs = take_fd(&tracefs);
	return 0;
}

static int mount_privately(void)
{
	if (unshare(CLONE_NEWNS) < 0 || mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) < 0 ||
	    mount("tracefs", TRACEFS, "tracefs", 0, NULL) < 0)
		return errno == EBUSY ? 0 : -errno;
	return 0;
}

int definitions_open(struct definitions *definitions, struct tacho_error *err)
{
	*definitions = (struct definitions){ -1, -1 };
	/* The time, as containers share tracefs but not their process ids. */
	snprintf(definitions->group, sizeof(definitions->group), "tacho_%d_%" PRIx64, getpid(),
		 clock_now_ns());

	int status = open_list(definitions);

	if (status == -ENOENT)
		status = mount_privately() ?: open_list(definitions);
	if (status == -EACCES || status == -EPERM || status == -EROFS) {
		error_describe(err, -status, "--function needs root, as the kernel's probes do");
		error_remedy(err,
			     "use sudo, or a privileged container; or mark the code with "
			     "tacho_region_begin() and tacho_region_end(), which any user may");
	} else if (status < 0) {
		error_describe_system(err, -status, "cannot open " TRACEFS "/uprobe_events");
		error_remedy(err, "--function needs Linux 4.1 or later, with CONFIG_UPROBE_EVENTS");
	}
	return status;
}

static int read_id(const struct definitions *definitions, size_t number, uint64_t *id)
{
	char text[128];

	snprintf(text, sizeof(text), "events/%s/probe%zu/id", definitions->group, number);

	auto_close int fd = openat(definitions->tracefs, text, O_RDONLY | O_CLOEXEC);
	ssize_t length = fd < 0 ? -1 : read(fd, text, sizeof(text) - 1);

	if (length < 0)
		return -errno;
	text[length] = '\0';
	*id = strtoull(text, NULL, 10);
	return 0;
}

/* The file is named by its descriptor, as the list's syntax has no room for a space. */
static int define(struct definitions *definitions, int file, struct probe_site *site, pid_t tid)
{
	size_t number = definitions->anchors.len;

	if (vec_push(&definitions->anchors, -1) < 0)
		return -ENOMEM;
	if (dprintf(definitions->list, "%c:%s/probe%zu /proc/self/fd/%d:0x%" PRIx64 "\n",
		    site->kind == PROBE_RETURN ? 'r' : 'p', definitions->group, number, file,
		    site->offset) < 0)
		return -errno;

	int status = read_id(definitions, number, &site->id);
	struct event anchor = event_of_type(PERF_TYPE_TRACEPOINT, site->id);

	anchor.attr.disabled = 1;
	status = status ?: event_open(&anchor, &(struct event_place){ tid, -1, -1 });
	definitions->anchors.at[number] = status;
	return min_of(status, 0);
}

int definitions_add(struct definitions *definitions, struct probed_function *function, pid_t tid,
		    struct tacho_error *err)
{
	auto_close int file = file_open_regular(function->path);
	int status = min_of(file, 0);

	vec_for_each(site, &function->sites)
		status = status ?: define(definitions, file, site, tid);
	return status < 0 ? error_system(err, -status, "cannot put a probe on %s", function->name) :
			    0;
}

void definitions_close(struct definitions *definitions)
{
	for (size_t i = 0; i < definitions->anchors.len; i++) {
		if (definitions->anchors.at[i] >= 0)
			kernel_close(definitions->anchors.at[i]);
		dprintf(definitions->list, "-:%s/probe%zu\n", definitions->group, i);
	}
	vec_free(&definitions->anchors);
	close_at_scope_end(&definitions->list);
	close_at_scope_end(&definitions->tracefs);
}
