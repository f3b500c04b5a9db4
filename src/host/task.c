#include "host/task.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/clock.h"
#include "host/files.h"

/* Field numbers of /proc/PID/stat, as in proc(5). */
enum {
	STAT_FIRST_NUMBER = 4,
	STAT_MINFLT = 10,
	STAT_CMINFLT,
	STAT_MAJFLT,
	STAT_CMAJFLT,
	STAT_UTIME,
	STAT_STIME,
	STAT_CUTIME,
	STAT_CSTIME,
	STAT_NUM_THREADS = 20,
	STAT_STARTTIME = 22,
};

int task_parse_stat(const char *text, struct task_stat *stat)
{
	/* The name may itself hold spaces and parentheses. */
	const char *open = strchr(text, '('), *close = strrchr(text, ')');
	uint64_t tick_ns = NS_PER_S / (uint64_t)sysconf(_SC_CLK_TCK);
	uint64_t fields[STAT_STARTTIME + 1];

	if (!open || !close || close < open || close[1] != ' ' || !close[2])
		return -EINVAL;

	const char *at = close + 3;

	for (int i = STAT_FIRST_NUMBER; i <= STAT_STARTTIME; i++) {
		char *end;

		fields[i] = strtoull(at, &end, 10);
		if (end == at)
			return -EINVAL;
		at = end;
	}
	*stat = (struct task_stat){
		.state = close[2],
		.threads = (int)fields[STAT_NUM_THREADS],
		.start_ticks = fields[STAT_STARTTIME],
		.minor_faults = fields[STAT_MINFLT],
		.major_faults = fields[STAT_MAJFLT],
		.user_ns = fields[STAT_UTIME] * tick_ns,
		.kernel_ns = fields[STAT_STIME] * tick_ns,
		.children_minor_faults = fields[STAT_CMINFLT],
		.children_major_faults = fields[STAT_CMAJFLT],
		.children_user_ns = fields[STAT_CUTIME] * tick_ns,
		.children_kernel_ns = fields[STAT_CSTIME] * tick_ns,
	};
	text_copy(stat->name, min_of(sizeof(stat->name), (size_t)(close - open)), open + 1);
	return 0;
}

int task_read_stat(struct task_id id, struct task_stat *stat)
{
	char text[1024];
	ssize_t length = id.tid ? host_read(text, sizeof(text), HOST_TASKS, "%d/task/%d/stat",
					    id.pid, id.tid) :
				  host_read(text, sizeof(text), HOST_TASKS, "%d/stat", id.pid);

	return length < 0 ? (int)length : task_parse_stat(text, stat);
}

bool task_has_ended(struct task_id id)
{
	struct task_stat stat;
	int status = task_read_stat(id, &stat);

	if (status < 0)
		return status == -ENOENT || status == -ESRCH;
	return (stat.state == 'Z' || stat.state == 'X') && (id.tid || stat.threads <= 1);
}

pid_t task_process_of(pid_t tid)
{
	char text[512];
	ssize_t length = host_read(text, sizeof(text), HOST_TASKS, "%d/status", tid);

	return (pid_t)(length < 0 ? length : host_key_number(text, "Tgid"));
}
