#include "host/task.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/uio.h>
#include <unistd.h>

#include "base/cleanup.h"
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
	STAT_PROCESSOR = 39,
};

static ssize_t read_task_file(char *text, size_t size, struct task_id id, const char *name)
{
	if (id.tid)
		return host_read(text, size, HOST_TASKS, "%d/task/%d/%s", id.pid, id.tid, name);
	return host_read(text, size, HOST_TASKS, "%d/%s", id.pid, name);
}

/* Gives how many of the decimal or 0x numbers at the start of @text there were. */
static size_t take_numbers(const char *text, uint64_t *numbers, size_t count)
{
	size_t taken = 0;

	for (char *end; taken < count; text = end, taken++) {
		numbers[taken] = strtoull(text, &end, 0);
		if (end == text)
			break;
	}
	return taken;
}

int task_parse_stat(const char *text, struct task_stat *stat)
{
	/* The name may itself hold spaces and parentheses. */
	const char *open = strchr(text, '('), *close = strrchr(text, ')');
	uint64_t tick_ns = NS_PER_S / (uint64_t)sysconf(_SC_CLK_TCK);
	uint64_t fields[STAT_PROCESSOR + 1] = { 0 };
	size_t wanted = ARRAY_SIZE(fields) - STAT_FIRST_NUMBER;

	if (!open || !close || close < open || close[1] != ' ' || !close[2])
		return -EINVAL;
	if (take_numbers(close + 3, &fields[STAT_FIRST_NUMBER], wanted) <=
	    STAT_NUM_THREADS - STAT_FIRST_NUMBER)
		return -EINVAL;
	*stat = (struct task_stat){
		.state = close[2],
		.threads = (int)fields[STAT_NUM_THREADS],
		.cpu = (int)fields[STAT_PROCESSOR],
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
	ssize_t length = read_task_file(text, sizeof(text), id, "stat");

	return length < 0 ? (int)length : task_parse_stat(text, stat);
}

int task_read_schedule(struct task_id id, struct task_schedule *schedule)
{
	char text[96];
	uint64_t numbers[3];
	ssize_t length = read_task_file(text, sizeof(text), id, "schedstat");

	if (length < 0)
		return (int)length;
	if (take_numbers(text, numbers, ARRAY_SIZE(numbers)) != ARRAY_SIZE(numbers))
		return -EINVAL;
	*schedule = (struct task_schedule){ numbers[0], numbers[1], numbers[2] };
	return 0;
}

int64_t task_read_migrations(struct task_id id)
{
	char text[1024];
	ssize_t length = read_task_file(text, sizeof(text), id, "sched");

	return length < 0 ? length : host_key_number(text, "se.nr_migrations");
}

int task_read_call(struct task_id id, struct task_call *call)
{
	char text[256];
	uint64_t numbers[1 + ARRAY_SIZE(call->arguments) + 2];
	ssize_t length = read_task_file(text, sizeof(text), id, "syscall");

	if (length < 0)
		return (int)length;

	size_t count = take_numbers(text, numbers, ARRAY_SIZE(numbers));

	if (count < 3)
		return -EAGAIN; /* the file says "running" */
	*call = (struct task_call){
		.number = (long)numbers[0] < 0 ? TASK_IN_FAULT : (long)numbers[0],
		.stack_pointer = numbers[count - 2],
		.instruction = numbers[count - 1],
	};
	memcpy(call->arguments, &numbers[1], (count - 3) * sizeof(numbers[0]));
	return 0;
}

int task_read_memory(struct task_id id, uint64_t address, void *bytes, size_t size)
{
	auto_close int fd = host_open(HOST_TASKS, "%d/task/%d/mem", id.pid, id.tid);

	if (fd < 0)
		return fd;
	return pread(fd, bytes, size, (off_t)address) == (ssize_t)size ? 0 : -EFAULT;
}

size_t task_copy_memory(struct task_id id, uint64_t address, void *bytes, size_t size)
{
	struct iovec theirs = { task_pointer(address), size }, ours = { bytes, size };

	return size ? (size_t)max_of(process_vm_readv(id.tid, &ours, 1, &theirs, 1, 0), 0L) : 0;
}

int task_write_memory(struct task_id id, uint64_t address, void *bytes, size_t size)
{
	struct iovec theirs = { task_pointer(address), size }, ours = { bytes, size };

	return process_vm_writev(id.tid, &ours, 1, &theirs, 1, 0) == (ssize_t)size ? 0 : -EFAULT;
}

bool task_is_debugged(struct task_id id)
{
	char text[512];
	ssize_t length = read_task_file(text, sizeof(text), id, "status");
	int64_t tracer = length < 0 ? 0 : host_key_number(text, "TracerPid");

	if (tracer <= 0 ||
	    host_read(text, sizeof(text), HOST_TASKS, "%d/status", (pid_t)tracer) < 0)
		return false;
	return host_key_number(text, "Tgid") != getpid() &&
	       host_key_number(text, "PPid") != getpid();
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
