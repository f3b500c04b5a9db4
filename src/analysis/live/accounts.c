#include "analysis/live/accounts.h"

#include <math.h>

#include "base/cleanup.h"
#include "base/clock.h"
#include "base/error.h"
#include "host/files.h"
#include "host/task.h"

/* Columns of a CPU's line, from 0: in /proc/stat, and in /proc/schedstat. */
enum {
	STAT_IDLE = 3,
	STAT_IOWAIT = 4,
	STAT_STEAL = 7,
	SCHEDSTAT_QUEUED = 7,
	COLUMNS = 8,
};

struct cpu_account {
	struct part *core;
	uint64_t look; /* the last in which it was online */
	struct account unused, queued;
	double overdrawn; /* seconds by which rounding has put the unused time ahead */
};

struct amount account_look(struct account *account, double total)
{
	struct amount added = { 0 };

	if (account->seen && !isnan(total)) {
		/* iowait, for one, can step back. */
		total = fmax(total, account->total);
		added = amount_exactly(total - account->total);
	}
	*account = (struct account){ total, !isnan(total) };
	return added;
}

double account_parse_pressure(const char *text)
{
	const char *total = text_after(text, "some ") ? strstr(text, "total=") : NULL;

	return total ? (double)strtoull(total + strlen("total="), NULL, 10) / 1e6 : NAN;
}

/* Moves past the next line like "cpu3 1 2 ...". Gives its CPU, or -1 at the end. */
static int next_cpu_line(char **rest, double columns[COLUMNS])
{
	for (char *line; (line = strsep(rest, "\n"));) {
		if (!text_after(line, "cpu") || line[3] < '0' || line[3] > '9')
			continue;

		unsigned long cpu = strtoul(line + strlen("cpu"), &line, 10);

		for (size_t i = 0; i < COLUMNS; i++)
			columns[i] = (double)strtoull(line, &line, 10);
		if (cpu < IDS_LIMIT)
			return (int)cpu;
	}
	return -1;
}

static struct cpu_account *find_cpu(struct accounts *accounts, struct board *board, int cpu)
{
	struct map_entry *entry = map_put(&accounts->cpus, (uint64_t)cpu);

	if (entry && !entry->pointer)
		entry->pointer = calloc(1, sizeof(struct cpu_account));

	struct cpu_account *account = entry ? entry->pointer : NULL;

	if (!account)
		return NULL;
	if (!account->core || account->look + 1 < accounts->looks)
		*account = (struct cpu_account){ board_core(board, topology_place(cpu)) };
	account->look = accounts->looks;
	return account->core ? account : NULL;
}

/* Idle time is timed exactly, whereas user and system time are sampled at each tick. */
static void add_cpu_time(struct cpu_account *account, double unused_seconds, double seconds)
{
	struct amount unused = account_look(&account->unused, unused_seconds);
	struct amount *latest = account->core->latest.of;
	double busy = seconds - unused.number - account->overdrawn;

	if (!unused.present)
		return;
	account->overdrawn = fmin(fmax(-busy, 0), 2.0 / (double)sysconf(_SC_CLK_TCK));
	amount_add(&latest[CAPACITY_SECONDS], amount_exactly(seconds));
	amount_add(&latest[BUSY_SECONDS], amount_exactly(fmax(busy, 0)));
}

static void look_at_run_queues(struct accounts *accounts, struct board *board)
{
	auto_free char *text = NULL;
	double columns[COLUMNS];

	if (host_read_all(&text, HOST_PROC, "schedstat") < 0) {
		error_describe(&board->gaps[QUEUED_SECONDS], ENOENT,
			       "this kernel has no /proc/schedstat (CONFIG_SCHEDSTATS)");
		error_remedy(&board->gaps[QUEUED_SECONDS],
			     "see CPU pressure, or watch one process with -p");
		return;
	}

	char *rest = text;

	for (int cpu; (cpu = next_cpu_line(&rest, columns)) >= 0;) {
		struct cpu_account *account = map_pointer(&accounts->cpus, (uint64_t)cpu);

		if (account && account->core)
			amount_add(&account->core->latest.of[QUEUED_SECONDS],
				   account_look(&account->queued,
						columns[SCHEDSTAT_QUEUED] / (double)NS_PER_S));
	}
}

static void look_at_pressure(struct accounts *accounts, struct board *board)
{
	char text[256];
	bool found = host_read(text, sizeof(text), HOST_PROC, "pressure/cpu") > 0;

	board_machine(board)->latest.of[PRESSURE_SECONDS] =
		account_look(&accounts->pressure, found ? account_parse_pressure(text) : NAN);
	if (found)
		return;
	error_describe(&board->gaps[PRESSURE_SECONDS], ENOENT,
		       "this kernel keeps no pressure stall information");
	error_remedy(&board->gaps[PRESSURE_SECONDS], "boot with psi=1, on Linux 4.20 or later");
}

static bool is_counted(const struct board *board, enum quantity quantity)
{
	vec_for_each(part, &board->parts)
		if ((*part)->level == LEVEL_CORE && (*part)->latest.of[quantity].present)
			return true;
	return false;
}

static struct amount look_at_key(struct account *account, const char *text, const char *key)
{
	int64_t total = text ? host_key_number(text, key) : -ENOENT;

	return account_look(account, total < 0 ? NAN : (double)total);
}

int accounts_of_machine(struct accounts *accounts, struct board *board, double seconds)
{
	struct amount *latest = board_machine(board)->latest.of;
	auto_free char *stat = NULL;
	auto_free char *vmstat = NULL;
	ssize_t length = host_read_all(&stat, HOST_PROC, "stat");
	double columns[COLUMNS];

	accounts->looks++;
	if (length < 0)
		error_describe_system(&board->gaps[BUSY_SECONDS], (int)-length,
				      "cannot read /proc/stat");
	if (!is_counted(board, CONTEXT_SWITCHES))
		latest[CONTEXT_SWITCHES] = look_at_key(&accounts->switches, stat, "ctxt");
	if (!is_counted(board, PAGE_FAULTS) && host_read_all(&vmstat, HOST_PROC, "vmstat") > 0)
		latest[PAGE_FAULTS] = look_at_key(&accounts->faults, vmstat, "pgfault");

	char *rest = stat;

	for (int cpu; (cpu = next_cpu_line(&rest, columns)) >= 0;) {
		struct cpu_account *account = find_cpu(accounts, board, cpu);
		double unused = columns[STAT_IDLE] + columns[STAT_IOWAIT] + columns[STAT_STEAL];

		if (!account)
			return -ENOMEM;
		add_cpu_time(account, unused / (double)sysconf(_SC_CLK_TCK), seconds);
	}
	look_at_run_queues(accounts, board);
	look_at_pressure(accounts, board);
	return 0;
}

/* A thread that is new since the last look has done all its waiting in this interval. */
static int look_at_thread(const struct accounts *accounts, struct task_id id, struct map *seen,
			  struct amount *queued)
{
	const struct map_entry *before = map_find(&accounts->threads, (uint64_t)id.tid);
	struct task_schedule schedule;

	if (task_read_schedule(id, &schedule) < 0)
		return 0;

	struct map_entry *now = map_put(seen, (uint64_t)id.tid);
	uint64_t earlier = before && before->number <= schedule.queued_ns ? before->number : 0;

	if (!now)
		return -ENOMEM;
	now->number = schedule.queued_ns;
	amount_add(queued, amount_exactly(ns_to_seconds(schedule.queued_ns - earlier)));
	return 0;
}

int accounts_of_processes(struct accounts *accounts, struct board *board, const struct ids *pids,
			  double seconds)
{
	struct amount *latest = board_machine(board)->latest.of;
	struct map seen = { 0 };
	int status = 0;

	vec_for_each(pid, pids) {
		auto_vec struct ids tids = { 0 };

		host_list_ids(&tids, HOST_TASKS, "%d/task", *pid);
		vec_for_each(tid, &tids)
			status = status ?:
					  look_at_thread(accounts, (struct task_id){ *pid, *tid },
							 &seen, &latest[QUEUED_SECONDS]);
	}
	/* A thread that ended took the last of its waiting with it. */
	map_for_each(entry, &accounts->threads)
		if (!map_find(&seen, entry->key))
			latest[QUEUED_SECONDS].quality = QUALITY_ESTIMATED;
	map_free(&accounts->threads);
	accounts->threads = seen;
	latest[CAPACITY_SECONDS] = amount_exactly(seconds);
	error_describe(&board->gaps[QUEUED_SECONDS], ENOENT, "its threads have no schedstat files");
	return status;
}

void accounts_free(struct accounts *accounts)
{
	map_for_each(entry, &accounts->cpus)
		free(entry->pointer);
	map_free(&accounts->cpus);
	map_free(&accounts->threads);
}
