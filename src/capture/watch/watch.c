#include "capture/watch/watch.h"

#include "base/clock.h"
#include "base/error.h"
#include "capture/watch/look.h"
#include "capture/watch/peers.h"
#include "capture/watch/supply.h"
#include "host/files.h"

#define SHORTEST_GAP_NS NS_PER_MS
#define USUAL_GAP_NS (8 * NS_PER_MS)
#define LOOKS_AT_A_SHORT_RUN 32
#define GAP_PER_COST 40

/* A child can pass to a sleeping thread, whose children are otherwise not listed. */
#define ROUNDS_PER_FULL_SEARCH 64

/* Late enough for a launcher to have done its work. */
#define FIRST_SUPPLY_ROUND 16

/* A round of thousands of threads is taken in parts, so that the caller's rings do not overflow. */
#define LOOKS_IN_A_PART 64

struct round {
	bool open;
	bool full_search;
	size_t next; /* of the followed threads */
	double seconds;
	uint64_t cost_ns;
	pid_t listed; /* the process whose threads were last listed in it */
};

struct followed {
	struct followed_thread thread;
	bool zombie; /* kept until it is reaped, so that it is not found again */
	bool alone;  /* named with -t: the rest of its process is not followed */
};

struct watch {
	const struct target *target;
	struct timeline timeline;
	struct supply_gauge gauge;
	struct VEC_OF(struct followed) followed;
	struct map tids;      /* the set of those followed */
	struct map processes; /* pid -> how many of its threads are followed */
	struct peers peers;
	struct usage usage_before;
	uint64_t last_look_ns; /* since the start of the run */
	uint64_t next_look_ns;
	struct round round;
	struct wait_observer observer;
	bool closely;
	bool out_of_memory;
};

static void follow_thread(struct watch *watch, struct task_id id, bool alone)
{
	if (map_find(&watch->tids, (uint64_t)id.tid))
		return;

	struct followed followed = { { id, .memory.peers = &watch->peers }, .alone = alone };
	struct map_entry *process = alone ? NULL : map_put(&watch->processes, (uint64_t)id.pid);

	if (process)
		process->number++;
	watch->out_of_memory |= (!alone && !process) || !map_put(&watch->tids, (uint64_t)id.tid) ||
				vec_push(&watch->followed, followed) < 0;
}

static void follow_process(struct watch *watch, pid_t pid)
{
	auto_vec struct ids tids = { 0 };

	if (host_list_ids(&tids, HOST_TASKS, "%d/task", pid) == -EMFILE)
		watch->timeline.lacked_descriptors = true;
	vec_for_each(tid, &tids)
		follow_thread(watch, (struct task_id){ pid, *tid }, false);
}

/* The last one takes its place. */
static void stop_following(struct watch *watch, size_t index)
{
	struct followed *followed = &watch->followed.at[index];
	struct task_id id = followed->thread.id;
	struct map_entry *process = map_find(&watch->processes, (uint64_t)id.pid);

	if (followed->thread.history)
		followed->thread.history->cut_short = !followed->zombie;
	if (process && --process->number == 0)
		map_remove(&watch->processes, (uint64_t)id.pid);
	map_remove(&watch->tids, (uint64_t)id.tid);
	*followed = watch->followed.at[--watch->followed.len];
}

/* Follows the threads and children that the thread at @index has started. */
static void follow_offspring(struct watch *watch, size_t index, bool active)
{
	const struct followed *followed = &watch->followed.at[index];
	const struct map_entry *process =
		map_find(&watch->processes, (uint64_t)followed->thread.id.pid);
	struct task_id id = followed->thread.id;
	auto_vec struct ids children = { 0 };

	if (followed->alone || !process)
		return;
	/* A sleeper's count of threads is old, and each of thousands may have the same. */
	if ((uint64_t)followed->thread.stat.threads > process->number &&
	    (active || watch->round.listed != id.pid)) {
		follow_process(watch, id.pid);
		watch->round.listed = id.pid;
	}
	host_read_ids(&children, HOST_TASKS, "%d/task/%d/children", id.pid, id.tid);
	vec_for_each(child, &children)
		if (!map_find(&watch->processes, (uint64_t)*child))
			follow_process(watch, *child);
}

void watch_adopt(struct watch *watch, pid_t pid)
{
	if (pid > 0 && !map_find(&watch->processes, (uint64_t)pid) &&
	    !target_spec(watch->target)->tids.len)
		follow_process(watch, pid);
}

void watch_observe(struct watch *watch, struct wait_observer observer, bool closely)
{
	watch->observer = observer;
	watch->closely = closely;
}

static void tell_observer(const struct watch *watch, const struct followed_thread *thread, int look,
			  double seconds)
{
	const struct wait_observer *observer = &watch->observer;
	bool alive = look == LOOK_ASLEEP || look == LOOK_ACTIVE;

	if (alive && thread->blocked)
		observer->blocked(observer->context, thread->id,
				  timeline_wait(&watch->timeline, thread->wait), seconds,
				  look == LOOK_ACTIVE);
	else
		observer->unblocked(observer->context, thread->id, !alive);
}

static int look_at(struct watch *watch, struct followed *followed, double seconds, bool last)
{
	struct task_schedule schedule;

	if (followed->zombie)
		return task_read_schedule(followed->thread.id, &schedule) < 0 ? LOOK_GONE :
										LOOK_ZOMBIE;

	int look = look_again(&followed->thread, &watch->timeline, seconds, last);

	if (watch->observer.blocked)
		tell_observer(watch, &followed->thread, look, seconds);
	followed->zombie = look == LOOK_ZOMBIE;
	watch->out_of_memory |= look < 0;
	return look;
}

static void follow_supply(struct watch *watch)
{
	auto_vec struct ids runnable = { 0 };

	vec_for_each(followed, &watch->followed)
		if (!followed->thread.blocked && !followed->zombie)
			vec_push(&runnable, followed->thread.id.tid);
	supply_follow(&watch->gauge, &runnable);
}

static void open_round(struct watch *watch, uint64_t elapsed_ns)
{
	watch->round = (struct round){
		.open = true,
		.full_search = watch->timeline.rounds % ROUNDS_PER_FULL_SEARCH == 0,
		.seconds = ns_to_seconds(elapsed_ns - watch->last_look_ns),
	};
	watch->last_look_ns = elapsed_ns;
	timeline_advance(&watch->timeline, ns_to_seconds(elapsed_ns));
}

/* Those found on the way join the end of the list, and are seen in this round too. */
static void continue_round(struct watch *watch, size_t looks, bool last)
{
	struct round *round = &watch->round;

	for (; looks && round->next < watch->followed.len; looks--) {
		int look = look_at(watch, &watch->followed.at[round->next], round->seconds, last);

		if (look == LOOK_GONE) {
			stop_following(watch, round->next);
			continue;
		}
		if (look == LOOK_ACTIVE || round->full_search)
			follow_offspring(watch, round->next, look == LOOK_ACTIVE);
		round->next++;
	}
	round->open = round->next < watch->followed.len;
	if (!round->open && watch->timeline.rounds % ROUNDS_PER_FULL_SEARCH == FIRST_SUPPLY_ROUND)
		follow_supply(watch);
}

/*
 * The usage of the processes that exist now, with that of the children they have waited for. Its
 * growth takes in what threads and children did between two looks and after their last.
 */
static struct usage read_usage(const struct watch *watch)
{
	const struct target_outcome *outcome = target_outcome(watch->target);
	const struct rusage *command = &outcome->usage;
	struct usage sum = { 0 };
	struct task_stat stat;

	map_for_each(process, &watch->processes) {
		pid_t pid = (pid_t)process->key;

		if (pid == target_command_pid(watch->target) && outcome->command_ended) {
			sum.user += timeval_to_seconds(command->ru_utime);
			sum.kernel += timeval_to_seconds(command->ru_stime);
			sum.faults += (uint64_t)(command->ru_minflt + command->ru_majflt);
			sum.major_faults += (uint64_t)command->ru_majflt;
		} else if (task_read_stat((struct task_id){ pid, 0 }, &stat) == 0) {
			uint64_t major_faults = stat.major_faults + stat.children_major_faults;

			sum.user += ns_to_seconds(stat.user_ns + stat.children_user_ns);
			sum.kernel += ns_to_seconds(stat.kernel_ns + stat.children_kernel_ns);
			sum.faults += stat.minor_faults + stat.children_minor_faults + major_faults;
			sum.major_faults += major_faults;
		}
	}
	return sum;
}

static void follow_target(struct watch *watch)
{
	const struct target_spec *spec = target_spec(watch->target);

	if (target_kind(watch->target) == TARGET_COMMAND)
		follow_process(watch, target_command_pid(watch->target));
	vec_for_each(pid, &spec->pids)
		follow_process(watch, *pid);
	vec_for_each(tid, &spec->tids)
		follow_thread(watch, (struct task_id){ task_process_of(*tid), *tid }, true);
	for (size_t i = 0; i < watch->followed.len;) {
		struct followed *followed = &watch->followed.at[i];

		int status = look_first(&followed->thread);

		if (status < 0) {
			watch->timeline.lacked_descriptors |= status == -EMFILE;
			stop_following(watch, i);
			continue;
		}
		followed->zombie = followed->thread.stat.state == 'Z';
		follow_offspring(watch, i++, true);
	}
}

int watch_open(const struct target *target, struct watch **opened, struct tacho_error *err)
{
	auto_release(watch_free) struct watch *watch = calloc(1, sizeof(*watch));
	auto_vec struct ids own_children = { 0 };
	char own_schedule[96];

	if (!watch)
		return error_no_memory(err);

	ssize_t length =
		host_read(own_schedule, sizeof(own_schedule), HOST_TASKS, "self/schedstat");

	if (length == -EMFILE)
		return error_system(err, EMFILE, "cannot read /proc");
	if (length < 0) {
		error_describe(err, ENOTSUP,
			       "cannot time threads: there is no /proc/self/schedstat");
		error_remedy(err, "mount /proc, and use a kernel built with CONFIG_SCHED_INFO");
		return -ENOTSUP;
	}
	watch->target = target;
	watch->peers.processes = &watch->processes;
	watch->timeline.children_hidden =
		host_read_ids(&own_children, HOST_TASKS, "self/task/%d/children", gettid()) < 0;
	*opened = take_pointer(watch);
	return 0;
}

int watch_start(struct watch *watch, struct tacho_error *err)
{
	follow_target(watch);
	if (watch->out_of_memory)
		return error_no_memory(err);
	if (watch->followed.len == 0 && watch->timeline.lacked_descriptors)
		return error_system(err, EMFILE, "cannot read /proc");
	if (watch->followed.len == 0)
		return error_set(err, ESRCH, "the process has exited");
	supply_start(&watch->gauge, watch->followed.at[0].thread.id.tid);
	watch->usage_before = read_usage(watch);
	watch->next_look_ns = SHORTEST_GAP_NS;
	return 0;
}

/* Varied by up to a quarter either way, so that it cannot keep step with a program's own period. */
static uint64_t choose_gap(const struct watch *watch, uint64_t elapsed_ns, uint64_t cost_ns)
{
	uint64_t gap = min_of(elapsed_ns / LOOKS_AT_A_SHORT_RUN + SHORTEST_GAP_NS, USUAL_GAP_NS);

	gap = max_of(watch->closely ? SHORTEST_GAP_NS : gap, cost_ns * GAP_PER_COST);
	return gap - gap / 4 + hash_u64(elapsed_ns) % (gap / 2);
}

uint64_t watch_poll(struct watch *watch)
{
	uint64_t elapsed_ns = clock_now_ns() - target_outcome(watch->target)->started_ns;
	struct round *round = &watch->round;

	if (!round->open && elapsed_ns < watch->next_look_ns)
		return watch->next_look_ns - elapsed_ns;
	if (!round->open)
		open_round(watch, elapsed_ns);

	uint64_t cpu_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID);

	continue_round(watch, LOOKS_IN_A_PART, false);
	round->cost_ns += clock_read_ns(CLOCK_THREAD_CPUTIME_ID) - cpu_ns;
	if (round->open)
		return 0;
	watch->next_look_ns = watch->last_look_ns + choose_gap(watch, elapsed_ns, round->cost_ns);
	return watch->next_look_ns - min_of(elapsed_ns, watch->next_look_ns);
}

/* Threads named with -t are in no process's sum. */
static void include_threads(struct timeline *timeline)
{
	struct usage sum = { 0 };

	vec_for_each(thread, &timeline->threads) {
		sum.user += (*thread)->usage.user;
		sum.kernel += (*thread)->usage.kernel;
		sum.faults += (*thread)->usage.faults;
		sum.major_faults += (*thread)->usage.major_faults;
	}
	if (sum.user + sum.kernel > timeline->total.user + timeline->total.kernel ||
	    sum.faults > timeline->total.faults)
		timeline->total = sum;
}

static void find_survivors(struct watch *watch)
{
	if (target_kind(watch->target) != TARGET_COMMAND ||
	    target_outcome(watch->target)->end != TARGET_EXITED)
		return;
	map_for_each(process, &watch->processes) {
		if (task_has_ended((struct task_id){ (pid_t)process->key, 0 }))
			continue;
		watch->timeline.survivors++;
		watch->timeline.survivor = (pid_t)process->key;
	}
}

int watch_stop(struct watch *watch, struct tacho_error *err)
{
	const struct usage *before = &watch->usage_before;
	struct usage *total = &watch->timeline.total;

	if (watch->round.open)
		continue_round(watch, SIZE_MAX, false);
	open_round(watch, max_of(target_outcome(watch->target)->elapsed_ns, watch->last_look_ns));
	continue_round(watch, SIZE_MAX, true);
	find_survivors(watch);
	supply_stop(&watch->gauge, &watch->timeline.supply);

	/* A process that was reaped by a stranger takes its usage with it. */
	*total = read_usage(watch);
	total->user = max_of(total->user - before->user, 0);
	total->kernel = max_of(total->kernel - before->kernel, 0);
	total->faults -= min_of(before->faults, total->faults);
	total->major_faults -= min_of(before->major_faults, total->major_faults);
	include_threads(&watch->timeline);
	return watch->out_of_memory ? error_no_memory(err) : 0;
}

const struct timeline *watch_timeline(const struct watch *watch)
{
	return &watch->timeline;
}

size_t watch_thread_count(const struct watch *watch)
{
	return watch->followed.len;
}

void watch_free(struct watch *watch)
{
	if (!watch)
		return;
	timeline_free(&watch->timeline);
	supply_free(&watch->gauge);
	vec_free(&watch->followed);
	map_free(&watch->tids);
	map_free(&watch->processes);
	free(watch);
}
