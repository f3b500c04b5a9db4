#include "analysis/live/cgroups.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <sys/stat.h>

#include "analysis/live/accounts.h"
#include "base/error.h"
#include "host/cgroup.h"
#include "host/machine.h"

#define DEPTH_LIMIT 32
#define DIRECTORY_FLAGS (O_RDONLY | O_DIRECTORY | O_CLOEXEC)

/* Left for connections, and for files that are open for a moment. */
#define SPARE_DESCRIPTORS 512

struct followed {
	char *path;
	ino_t inode; /* a path may be used again */
	int fd;
	struct counting *counting;
	struct part *part;
	struct account pressure;
	bool found; /* by the walk that is going on */
};

struct cgroups {
	struct target *target;
	struct cgroups_options options;
	struct sensor sensor;
	int root;
	struct VEC_OF(struct followed *) followed;
	struct board *board; /* these two are the walk's */
	char path[PATH_MAX];
};

static void followed_free(struct followed *followed)
{
	if (followed->counting)
		counting_free(followed->counting);
	if (followed->fd >= 0)
		close(followed->fd);
	free(followed->path);
	free(followed);
}
DEFINE_RELEASE(struct followed, followed_free)

static int start_counting(struct cgroups *cgroups, struct followed *followed,
			  struct tacho_error *err)
{
	struct counting_options options = { .intervals = true,
					    .endless = true,
					    .cgroups = { (void *)&followed->path, 1 } };

	return counting_open(cgroups->target, &cgroups->sensor.events, &options, &followed->counting, err) ?:
		       counting_check(followed->counting, err);
}

static struct followed *followed_new(const char *path)
{
	auto_free struct followed *followed = calloc(1, sizeof(*followed));

	if (!followed || !(followed->path = strdup(path)))
		return NULL;
	followed->fd = -1;
	return take_pointer(followed);
}

/* Each has an event of every kind, and a clock, on every CPU. So has the machine. */
static size_t most_that_fit(const struct cgroups *cgroups)
{
	size_t each =
		(cgroups->sensor.events.events.len + 2) * (size_t)sysconf(_SC_NPROCESSORS_CONF);
	struct rlimit descriptors = { 0 };

	getrlimit(RLIMIT_NOFILE, &descriptors);
	if (descriptors.rlim_cur < SPARE_DESCRIPTORS + 2 * each)
		return 0;
	return (descriptors.rlim_cur - SPARE_DESCRIPTORS) / each - 2;
}

DEFINE_RELEASE(struct cgroups, cgroups_free)

int cgroups_open(struct target *target, const struct cgroups_options *options,
		 struct cgroups **opened, struct tacho_error *err)
{
	auto_release(followed_free) struct followed *trial = followed_new("/");
	auto_release(cgroups_free) struct cgroups *cgroups = calloc(1, sizeof(*cgroups));
	struct tacho_error gaps[QUANTITIES];

	if (!cgroups)
		return error_no_memory(err);
	*cgroups = (struct cgroups){ target, *options, .root = cgroup_open("/", err) };

	int status = trial ? min_of(cgroups->root, 0) : error_no_memory(err);

	status =
		status ?:
			 sensor_open(&cgroups->sensor, SENSOR_TASKS, target_spec(target), gaps, err);
	status = status ?: start_counting(cgroups, trial, err);
	if (status < 0) {
		error_context(err, "cannot count cgroups");
		return status;
	}
	cgroups->options.limit = min_of(options->limit, most_that_fit(cgroups));
	*opened = take_pointer(cgroups);
	return 0;
}

void cgroups_free(struct cgroups *cgroups)
{
	vec_for_each(followed, &cgroups->followed)
		followed_free(*followed);
	vec_free(&cgroups->followed);
	sensor_free(&cgroups->sensor);
	if (cgroups->root >= 0)
		close(cgroups->root);
	free(cgroups);
}

/* As much of a cgroup's file as fits. False if there is nothing in it. */
static bool read_start(int directory, const char *name, char *text, size_t size)
{
	auto_close int fd = openat(directory, name, O_RDONLY | O_CLOEXEC);
	ssize_t length = fd < 0 ? 0 : read(fd, text, size - 1);

	text[max_of(length, 0)] = '\0';
	return length > 0;
}

static struct amount look_at_pressure(struct followed *followed)
{
	char text[256];

	read_start(followed->fd, "cpu.pressure", text, sizeof(text));
	return account_look(&followed->pressure, account_parse_pressure(text));
}

int cgroups_read(struct cgroups *cgroups, struct tacho_error *err)
{
	vec_for_each(each, &cgroups->followed) {
		auto_tallies struct tallies tallies = { 0 };
		struct followed *followed = *each;
		struct amounts *latest = &followed->part->latest;
		int status = counting_read(followed->counting, COUNTING_INTERVAL, &tallies, err);

		if (status < 0)
			return status;
		if (sensor_take(&cgroups->sensor, tallies.at, latest, NULL) < 0)
			return error_no_memory(err);
		latest->of[CAPACITY_SECONDS] = amount_exactly(tallies.at->seconds);
		latest->of[PRESSURE_SECONDS] = look_at_pressure(followed);
	}
	return 0;
}

static int admit(struct cgroups *cgroups, int directory, ino_t inode)
{
	if (cgroups->followed.len >= cgroups->options.limit) {
		cgroups->board->cgroups_left_out++;
		return 0;
	}

	auto_release(followed_free) struct followed *followed = followed_new(cgroups->path);

	if (!followed || vec_reserve(&cgroups->followed, cgroups->followed.len + 1) < 0)
		return -ENOMEM;
	followed->fd = openat(directory, ".", DIRECTORY_FLAGS);
	followed->inode = inode;
	followed->found = true;
	/* It may have gone again. If not, the next walk tries once more. */
	if (start_counting(cgroups, followed, NULL) < 0) {
		cgroups->board->cgroups_left_out++;
		return 0;
	}
	look_at_pressure(followed);
	if (!(followed->part = board_add_cgroup(cgroups->board, followed->path)))
		return -ENOMEM;
	cgroups->followed.at[cgroups->followed.len++] = take_pointer(followed);
	return 0;
}

static int meet(struct cgroups *cgroups, int directory, const struct stat *status)
{
	char first[2];

	vec_for_each(followed, &cgroups->followed) {
		if (text_equal((*followed)->path, cgroups->path)) {
			/* Its successor waits for the next walk, lest two have one name. */
			(*followed)->found = (*followed)->inode == status->st_ino;
			return 0;
		}
	}
	if (!*cgroups->options.pattern && !read_start(directory, "cgroup.procs", first, 2))
		return 0;
	return admit(cgroups, directory, status->st_ino);
}

static bool is_chosen(const struct cgroups *cgroups, bool has_children)
{
	const char *pattern = cgroups->options.pattern;

	if (!*pattern)
		return !has_children;
	return fnmatch(pattern, cgroups->path + (*pattern != '/'), 0) == 0;
}

/* A cgroup's counts take in those below it, so the walk goes no deeper than one that is chosen. */
static int walk(struct cgroups *cgroups, int parent, const char *name, unsigned int depth)
{
	auto_close int fd = openat(parent, name, DIRECTORY_FLAGS);
	size_t length = strlen(cgroups->path);
	struct stat status;
	int outcome = 0;

	if (fd < 0 || fstat(fd, &status) < 0)
		return 0;
	if (depth && is_chosen(cgroups, status.st_nlink > 2 && depth < DEPTH_LIMIT))
		return meet(cgroups, fd, &status);

	auto_closedir DIR *directory =
		status.st_nlink > 2 && depth < DEPTH_LIMIT ? fdopendir(fd) : NULL;

	if (!directory)
		return 0;
	take_fd(&fd);
	for (const struct dirent *entry; outcome == 0 && (entry = readdir(directory));) {
		size_t room = sizeof(cgroups->path) - length;

		if (entry->d_type == DT_DIR && !text_equal(entry->d_name, ".") &&
		    !text_equal(entry->d_name, "..") &&
		    (size_t)snprintf(cgroups->path + length, room, "/%s", entry->d_name) < room)
			outcome = walk(cgroups, dirfd(directory), entry->d_name, depth + 1);
	}
	return outcome;
}

int cgroups_follow(struct cgroups *cgroups, struct board *board)
{
	size_t kept = 0;

	cgroups->board = board;
	cgroups->path[0] = '\0';
	board->cgroups_left_out = 0;

	int status = walk(cgroups, cgroups->root, ".", 0);

	vec_for_each(each, &cgroups->followed) {
		struct followed *followed = *each;

		if (followed->found) {
			followed->found = false;
			cgroups->followed.at[kept++] = followed;
			continue;
		}
		board_remove_cgroup(board, followed->part);
		followed_free(followed);
	}
	cgroups->followed.len = kept;
	return status;
}
