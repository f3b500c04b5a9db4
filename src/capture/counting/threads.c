/* Threads that are counted apart while they run: each gets its own events once it is seen. */
#include "base/clock.h"
#include "base/figure.h"
#include "capture/counting/state.h"
#include "host/files.h"

/* procfs gives CPU time in ticks, and counts a little that events do not. */
#define UNSEEN_SLACK_NS (50 * NS_PER_MS)
#define UNSEEN_SHARE 10

void threads_name(struct site *site)
{
	struct task_stat stat;

	if (site->at.cpu < 0 &&
	    task_read_stat((struct task_id){ site->at.process, site->at.tid }, &stat) == 0)
		text_copy(site->comm, sizeof(site->comm), stat.name);
}

/* Maps each thread of @pid to it, and adds the processes that they started to @children. */
static void list_process(pid_t pid, struct map *threads, struct ids *children)
{
	auto_vec struct ids tids = { 0 };

	host_list_ids(&tids, HOST_TASKS, "%d/task", pid);
	vec_for_each(tid, &tids) {
		auto_vec struct ids own = { 0 };
		struct map_entry *entry = map_put(threads, (uint64_t)*tid);

		if (entry)
			entry->number = (uint64_t)pid;
		if (children)
			host_read_ids(&own, HOST_TASKS, "%d/task/%d/children", pid, *tid);
		vec_for_each(child, &own)
			vec_push(children, *child);
	}
}

static void list_threads(const struct counting *counting, struct map *threads)
{
	enum target_kind kind = target_kind(counting->target);
	auto_vec struct ids pids = { 0 };

	if (kind == TARGET_CPUS)
		host_list_ids(&pids, HOST_TASKS, ".");
	else if (kind == TARGET_COMMAND)
		vec_push(&pids, target_command_pid(counting->target));
	vec_for_each(pid, &target_spec(counting->target)->pids)
		vec_push(&pids, *pid);
	for (size_t i = 0; i < pids.len; i++)
		list_process(pids.at[i], threads, kind == TARGET_COMMAND ? &pids : NULL);
}

static void keep_or_close(struct counting *counting, struct site *site, struct map *unseen)
{
	uint64_t tid = (uint64_t)site->at.tid;

	if (map_find(unseen, tid)) {
		map_remove(unseen, tid);
		/* A thread takes its name after its birth, and loses it at its end. */
		if (target_kind(counting->target) != TARGET_CPUS)
			threads_name(site);
	} else if (task_has_ended((struct task_id){ site->at.process, site->at.tid })) {
		site_read(counting, site);
		site_close(site);
	}
}

void threads_follow(struct counting *counting)
{
	auto_call(map_free) struct map unseen = { 0 };
	size_t missed = 0;

	spent_look(&counting->spent);
	list_threads(counting, &unseen);
	vec_for_each(site, &counting->sites)
		if (!(*site)->closed && !(*site)->shared)
			keep_or_close(counting, *site, &unseen);
	if (counting->started && counting->options.no_inherit)
		return;
	map_for_each(entry, &unseen) {
		struct target_site at = { (pid_t)entry->number, (pid_t)entry->key, .cpu = -1 };
		int status = site_open_thread(counting, &at);

		counting->late_threads += status == 0 && counting->started;
		counting->out_of_descriptors |= status == -EMFILE;
		missed += status == -EMFILE || status == -ENOMEM;
	}
	counting->missed_threads = max_of(counting->missed_threads, missed);
}

/* The CPU time of the processes that no thread's events saw; 0 if that is little, or not known. */
static uint64_t unseen_ns(const struct counting *counting)
{
	uint64_t used_ns = counting->spent.time.user_ns + counting->spent.time.kernel_ns,
		 seen_ns = 0;

	if (counting->options.intervals || counting->options.paused || counting->options.no_inherit)
		return 0;
	vec_for_each(site, &counting->sites) {
		uint64_t longest_ns = 0;

		for (size_t i = 0; i < counting->events.len && !(*site)->shared; i++)
			longest_ns = max_of(longest_ns, (*site)->slots[i].now.enabled_ns);
		seen_ns += longest_ns;
	}
	return seen_ns && used_ns > seen_ns + seen_ns / UNSEEN_SHARE + UNSEEN_SLACK_NS ?
		       used_ns - seen_ns :
		       0;
}

void threads_describe(const struct counting *counting, struct result *result)
{
	uint64_t unseen = unseen_ns(counting);

	if (unseen)
		result_note(result,
			    result_printf(result, "About %s of CPU time is in no thread's counts.",
					  figure_seconds(ns_to_seconds(unseen)).text),
			    "Child processes used it, or threads that ended before tacho saw them.",
			    "Start the program under tacho, or leave --per-thread out.");
	if (counting->traced_execs)
		result_note(
			result, "A set-user-ID program ran without its privileges.",
			"--per-thread traces the command, and the kernel grants a traced process "
			"none.",
			"Run tacho as root, or leave --per-thread out.");
	if (counting->was_suspended)
		result_note(result, "Threads born after tacho was suspended are counted in part.",
			    "It stopped tracing the command, which would have had to wait for it.",
			    "Run it again without Ctrl-Z.");
	else if (counting->late_threads)
		result_note(
			result, "Threads born during the run lack their first moments.",
			"Each is counted from when tacho saw it, and the shortest are never seen.",
			"Start the program under tacho, where ptrace is allowed: every thread is "
			"then counted from its birth.");
	if (counting->missed_threads)
		result_note(result,
			    result_printf(result, "At least %zu threads were not counted.",
					  counting->missed_threads),
			    "There were no file descriptors left for their events.",
			    "Raise the limit (ulimit -n), or count fewer events.");
}
