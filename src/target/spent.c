#include "target/spent.h"

#include <errno.h>
#include <signal.h>

#include "base/macros.h"
#include "host/task.h"
#include "target/descendants.h"

struct spender {
	struct task_id id;
	bool named;    /* by the user */
	bool measured; /* else it is only an earlier descendant */
	struct cpu_time own, children;
};

static bool read_times(struct spender *task)
{
	struct task_stat stat;

	if (task_read_stat(task->id, &stat) < 0)
		return false;
	task->own = (struct cpu_time){ stat.user_ns, stat.kernel_ns };
	if (!task->id.tid)
		task->children =
			(struct cpu_time){ stat.children_user_ns, stat.children_kernel_ns };
	return true;
}

static void add_task(struct spent *spent, struct task_id id, bool named, bool measured)
{
	struct spender task = { id, named, measured };

	if (read_times(&task))
		vec_push(&spent->tasks, task);
}

void spent_start(struct spent *spent, const struct target *target)
{
	const struct target_spec *named = target_named(target);
	auto_vec struct ids descendants = { 0 };

	if (target_kind(target) == TARGET_COMMAND)
		add_task(spent, (struct task_id){ target_command_pid(target) }, true, true);
	vec_for_each(pid, &named->pids)
		add_task(spent, (struct task_id){ *pid }, true, true);
	vec_for_each(tid, &named->tids)
		if (!ids_contain(&named->pids, task_process_of(*tid)))
			add_task(spent, (struct task_id){ *tid, *tid }, true, true);
	descendants_list(&named->pids, &descendants);
	vec_for_each(pid, &descendants)
		add_task(spent, (struct task_id){ *pid }, false,
			 ids_contain(&target_spec(target)->pids, *pid));
}

static void add(struct cpu_time *sum, struct cpu_time time)
{
	sum->user_ns += time.user_ns;
	sum->kernel_ns += time.kernel_ns;
}

static struct cpu_time growth(struct cpu_time now, struct cpu_time before)
{
	return (struct cpu_time){ now.user_ns - min_of(before.user_ns, now.user_ns),
				  now.kernel_ns - min_of(before.kernel_ns, now.kernel_ns) };
}

/* A parent is given the time of a child's whole life, of which a part may be older than the run. */
void spent_look(struct spent *spent)
{
	struct cpu_time own = { 0 }, children = { 0 }, older = { 0 };

	vec_for_each(task, &spent->tasks) {
		struct spender now = *task;

		if (task->measured && read_times(&now)) {
			add(&own, growth(now.own, task->own));
			add(&children, growth(now.children, task->children));
		} else if (task->named) {
			return;
		} else if (kill(task->id.pid, 0) < 0 && errno == ESRCH) {
			add(&older, task->own);
			add(&older, task->children);
		}
	}
	add(&own, growth(children, older));
	spent->time = own;
}

void spent_free(struct spent *spent)
{
	vec_free(&spent->tasks);
}
