#include "target/sites.h"

#include <linux/perf_event.h>
#include <signal.h>

#include "base/error.h"
#include "host/files.h"
#include "host/machine.h"
#include "host/task.h"

static int check_task(pid_t id, bool whole_process, struct tacho_error *err)
{
	const char *what = whole_process ? "process" : "thread";
	pid_t process = task_process_of(id);

	if (process < 0 && kill(id, 0) < 0 && errno == ESRCH)
		return error_set(err, ESRCH, "there is no %s %d", what, id);
	if (process < 0)
		return error_system(err, -process, "cannot read /proc/%d", id);
	if (whole_process && process != id) {
		error_describe(err, ESRCH, "%d is a thread of process %d", id, process);
		error_remedy(err, "use -t %d for the thread, or -p %d for the process", id,
			     process);
		return -ESRCH;
	}
	if (task_has_ended((struct task_id){ process, whole_process ? 0 : id }))
		return error_set(err, ESRCH, "%s %d has already exited", what, id);
	return 0;
}

int sites_check_tasks(const struct target_spec *spec, struct tacho_error *err)
{
	int status = 0;

	for (size_t i = 0; status == 0 && i < spec->pids.len; i++)
		status = check_task(spec->pids.at[i], true, err);
	for (size_t i = 0; status == 0 && i < spec->tids.len; i++)
		status = check_task(spec->tids.at[i], false, err);
	return status;
}

bool sites_tasks_ended(const struct target_spec *spec)
{
	vec_for_each(pid, &spec->pids)
		if (!task_has_ended((struct task_id){ *pid, 0 }))
			return false;
	vec_for_each(tid, &spec->tids)
		if (!task_has_ended((struct task_id){ *tid, *tid }))
			return false;
	return true;
}

static int compare_threads(const void *a, const void *b)
{
	return compare_numbers(((const struct target_site *)a)->tid,
			       ((const struct target_site *)b)->tid);
}

static int add_thread(struct sites *sites, pid_t process, pid_t tid)
{
	return vec_push(sites, (struct target_site){ .process = process, .tid = tid, .cpu = -1 });
}

int sites_of_tasks(const struct target_spec *spec, struct sites *sites, struct tacho_error *err)
{
	vec_for_each(pid, &spec->pids) {
		auto_vec struct ids tids = { 0 };
		int status = host_list_ids(&tids, HOST_TASKS, "%d/task", *pid);

		if (status < 0 && status != -ENOENT && status != -ESRCH)
			return error_system(err, -status, "cannot list the threads of %d", *pid);
		vec_for_each(tid, &tids)
			if (add_thread(sites, *pid, *tid) < 0)
				return error_no_memory(err);
	}
	vec_for_each(tid, &spec->tids) {
		pid_t process = task_process_of(*tid);

		if (process > 0 && !ids_contain(&spec->pids, process) &&
		    add_thread(sites, process, *tid) < 0)
			return error_no_memory(err);
	}
	vec_sort(sites, compare_threads);
	return 0;
}

bool sites_gained_thread(const struct sites *before, const struct sites *now)
{
	vec_for_each(site, now)
		if (!before->len ||
		    !bsearch(site, before->at, before->len, sizeof(*site), compare_threads))
			return true;
	return false;
}

int sites_of_cpus(const struct target_spec *spec, int cgroup_fd, struct sites *sites,
		  struct tacho_error *err)
{
	auto_vec struct ids online = { 0 };
	int status = machine_online_cpus(&online, err);

	if (status < 0)
		return status;
	vec_for_each(cpu, spec->cpus.len ? &spec->cpus : &online) {
		struct target_site site = { .process = -1, .tid = cgroup_fd, .cpu = *cpu };

		if (!ids_contain(&online, *cpu))
			return error_set(err, ENODEV, "CPU %d is offline or does not exist", *cpu);
		site.flags = cgroup_fd >= 0 ? PERF_FLAG_PID_CGROUP : 0;
		if (vec_push(sites, site) < 0)
			return error_no_memory(err);
	}
	return 0;
}
