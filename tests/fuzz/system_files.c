/*
 * The text files of procfs, sysfs and cgroups. The input is parts between form feeds, each a line
 * with the end of a path and then the contents. Every other file is missing.
 */
#include <errno.h>
#include <fcntl.h>

#include "analysis/live/accounts.h"
#include "base/clock.h"
#include "capture/watch/descriptors.h"
#include "capture/watch/supply.h"
#include "event/event.h"
#include "fuzz.h"
#include "host/access.h"
#include "host/cgroup.h"
#include "host/machine.h"
#include "host/nodes.h"
#include "host/pmu.h"
#include "symbol/symbol.h"

static const char *input, *input_end;

/* The linker sends the project's calls here. */
// NOLINTBEGIN(bugprone-reserved-identifier)
int __wrap_open64(const char *path, int flags, ...);
int __wrap_file_open_regular(const char *path);
int __real_file_open_regular(const char *path);
int __real_open64(const char *path, int flags, ...);

int __wrap_file_open_regular(const char *path)
{
	size_t path_length = strlen(path);

	if (!input)
		return __real_file_open_regular(path);
	for (const char *part = input, *end; part < input_end; part = end + 1) {
		end = memchr(part, '\f', (size_t)(input_end - part)) ?: input_end;

		const char *text = memchr(part, '\n', (size_t)(end - part));
		size_t length = text ? (size_t)(text++ - part) : SIZE_MAX;

		if (length > path_length || memcmp(path + path_length - length, part, length) != 0)
			continue;

		int fd = memfd_create("part", MFD_CLOEXEC);

		if (pwrite(fd, text, (size_t)(end - text), 0) < 0)
			abort();
		return fd;
	}
	errno = ENOENT;
	return -1;
}

int __wrap_open64(const char *path, int flags, ...)
{
	return input ? __wrap_file_open_regular(path) : __real_open64(path, flags, 0600);
}
// NOLINTEND(bugprone-reserved-identifier)

static void read_task(struct task_id id)
{
	auto_call(supply_free) struct supply_gauge gauge = { 0 };
	auto_vec struct ids fds = { 0 };
	struct cpu_supply supply;
	struct task_stat stat;

	if (task_read_stat(id, &stat) == 0 && !memchr(stat.name, '\0', sizeof(stat.name)))
		abort();
	task_read_schedule(id, &(struct task_schedule){ 0 });
	task_read_call(id, &(struct task_call){ 0 });
	task_read_migrations(id);
	task_is_debugged(id);
	task_has_ended(id);
	task_process_of(id.tid);
	descriptors_of_epoll(id, 3, &fds);
	supply_start(&gauge, id.tid);
	supply_stop(&gauge, &supply);
	free(supply.cgroup);
}

static void read_machine(void)
{
	auto_result struct result *result = result_new("doctor");
	auto_call(nodes_free) struct nodes nodes = { 0 };
	auto_vec struct ids siblings = { 0 };
	struct tacho_error err;
	auto_close int cgroup = cgroup_open("/a", &err);

	machine_describe(result);
	machine_explain_no_pmu(&err);
	access_explain_perf(EACCES, ACCESS_KERNEL, 1, &err);
	access_explain_ptrace(1, &err);
	nodes_read(&nodes);
	topology_place(0);
	topology_siblings(0, &siblings);
}

static void read_pmu(void)
{
	auto_event_list struct event_list list = { 0 };
	struct perf_event_attr attr = { 0 };
	struct pmu pmu = { "cpu" };
	struct tacho_error err;

	pmu_find_event(pmu.name, "loads", &(struct pmu_event){ 0 });
	pmu_set_term(&pmu, "event", 0x1c0, &attr, &err);
	pmu_capability(&pmu, "max_precise");
	event_list_parse(&list, "cpu/loads,umask=3/", &err);
}

static void read_accounts(void)
{
	auto_call(accounts_free) struct accounts accounts = { 0 };
	auto_call(board_free) struct board board = { 0 };

	if (board_open(&board, 2, NS_PER_S) < 0)
		abort();
	for (int tick = 0; tick < 2; tick++) {
		board_begin_tick(&board);
		accounts_of_machine(&accounts, &board, 1);
		board_end_tick(&board, 1);
	}
}

static void read_kernel(void)
{
	auto_symbols struct symbols *symbols = symbols_new(&(struct symbols_options){ 0 });

	build_id_of_kernel();
	binary_function(symbols_kernel(symbols, NULL), UINT64_C(0xffffffffc0000010));
	symbols_jit(symbols, getpid());
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	if (!size)
		return 0;
	input = (const char *)data;
	input_end = input + size;
	read_task((struct task_id){ getpid(), getpid() });
	read_machine();
	read_pmu();
	read_accounts();
	read_kernel();
	input = NULL;
	return 0;
}
