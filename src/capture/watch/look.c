#include "capture/watch/look.h"

#include <errno.h>

#include "base/clock.h"
#include "base/macros.h"
#include "base/text.h"

/* The file that counts migrations is the slowest to read. */
#define LOOKS_PER_MIGRATION_COUNT 8

#define ATTEMPTS_AT_A_WAIT 3

int look_first(struct followed_thread *thread)
{
	int status = task_read_schedule(thread->id, &thread->schedule);

	thread->migrations = max_of(task_read_migrations(thread->id), 0);
	return status < 0 ? status : task_read_stat(thread->id, &thread->stat);
}

static void count_migrations(struct followed_thread *thread, struct timeline *timeline)
{
	int64_t migrations = task_read_migrations(thread->id);

	if (migrations >= thread->migrations) {
		thread->history->migrations += (uint64_t)(migrations - thread->migrations);
		thread->migrations = migrations;
	} else if (!task_has_ended(thread->id)) {
		timeline->migrations_hidden = true;
	}
}

static void add_usage(struct usage *usage, const struct task_stat *before,
		      const struct task_stat *now)
{
	uint64_t major_faults = now->major_faults - before->major_faults;

	usage->user += ns_to_seconds(now->user_ns) - ns_to_seconds(before->user_ns);
	usage->kernel += ns_to_seconds(now->kernel_ns) - ns_to_seconds(before->kernel_ns);
	usage->faults += now->minor_faults - before->minor_faults + major_faults;
	usage->major_faults += major_faults;
}

/*
 * A thread that is runnable at two looks and did not run in between was queued all that time. Its
 * schedstat adds the time only when it runs, which may be after the last look.
 */
static void add_queued(struct followed_thread *thread, const struct task_schedule *now,
		       bool stayed_runnable, double seconds)
{
	double unpaid = thread->unpaid_queue;

	if (now->turns != thread->schedule.turns)
		unpaid = 0;
	else if (stayed_runnable && now->run_ns == thread->schedule.run_ns)
		unpaid += seconds;
	thread->history->queued += ns_to_seconds(now->queued_ns - thread->schedule.queued_ns) +
				   unpaid - thread->unpaid_queue;
	thread->unpaid_queue = unpaid;
}

static int find_wait(struct followed_thread *thread, struct timeline *timeline, char state)
{
	struct wait wait;
	int status = -EAGAIN;

	for (int i = 0; i < ATTEMPTS_AT_A_WAIT && state != 'R' && status == -EAGAIN; i++)
		status = wait_identify(thread->id, state, &thread->memory, &wait);
	/* One that was over too soon to be named is taken to be like the one before. */
	thread->blocked = state != 'R' && (status != -EAGAIN || thread->has_waited);
	if (status == -EAGAIN)
		return 0;
	thread->has_waited = true;
	/* The files of a thread that is exiting belong to root. */
	if (status == -EACCES && !timeline->denied && !task_has_ended(thread->id))
		timeline->denied = thread->id.tid;

	int64_t number = timeline_know_wait(timeline, &wait);

	thread->wait = (uint32_t)number;
	return number < 0 ? -ENOMEM : 0;
}

static int add_look(const struct followed_thread *thread, struct timeline *timeline, double seconds,
		    double run)
{
	return timeline_add_look(timeline, thread->history,
				 thread->blocked ? (int64_t)thread->wait : TIMELINE_RUNNABLE,
				 seconds, run);
}

int look_again(struct followed_thread *thread, struct timeline *timeline, double seconds, bool last)
{
	struct task_schedule schedule;
	struct task_stat stat;
	int status = task_read_schedule(thread->id, &schedule);

	if (status == -EMFILE || status == -ENFILE) {
		timeline->lacked_descriptors = true;
		return LOOK_ASLEEP;
	}
	/* Counts that go backwards are another thread's, which took over the id. */
	if (status < 0 || schedule.run_ns < thread->schedule.run_ns)
		return LOOK_GONE;
	if (thread->blocked && !last && schedule.turns == thread->schedule.turns)
		return add_look(thread, timeline, seconds, 0) < 0 ? -ENOMEM : LOOK_ASLEEP;
	if (task_read_stat(thread->id, &stat) < 0)
		return LOOK_GONE;
	if (stat.state == 't' && !task_is_debugged(thread->id))
		stat.state = 'R'; /* it is being sampled */
	if (!thread->history)
		thread->history = timeline_add_thread(timeline, thread->id);

	struct thread_history *history = thread->history;
	bool zombie = stat.state == 'Z' || stat.state == 'X', was_runnable = !thread->blocked;

	/* A zombie is taken to have ended as it was last seen. */
	if (!history || (!zombie && find_wait(thread, timeline, stat.state) < 0))
		return -ENOMEM;
	if (last || zombie || history->looks % LOOKS_PER_MIGRATION_COUNT == 0)
		count_migrations(thread, timeline);
	text_copy(history->name, sizeof(history->name), stat.name);
	add_usage(&history->usage, &thread->stat, &stat);
	add_queued(thread, &schedule, was_runnable && stat.state == 'R', seconds);
	history->switches += schedule.turns - thread->schedule.turns;

	double run = ns_to_seconds(schedule.run_ns - thread->schedule.run_ns);

	thread->schedule = schedule;
	thread->stat = stat;
	if (add_look(thread, timeline, seconds, run) < 0)
		return -ENOMEM;
	return zombie ? LOOK_ZOMBIE : LOOK_ACTIVE;
}
