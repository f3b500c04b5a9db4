#include "capture/watch/supply.h"

#include <math.h>

#include "base/cleanup.h"
#include "base/file.h"
#include "host/cgroup.h"
#include "host/files.h"

/* The columns of a CPU's line in /proc/stat. */
enum {
	CPU_NUMBER,
	USER,
	NICE,
	SYSTEM,
	IDLE,
	IOWAIT,
	IRQ,
	SOFTIRQ,
	STEAL,
	COLUMNS
};

/* Adds @sign times the allowed CPUs' times in @text, which is that of /proc/stat. */
static void add_cpu_times(const struct supply_gauge *gauge, char *text, double sign,
			  struct cpu_supply *supply)
{
	double tick = sign / (double)sysconf(_SC_CLK_TCK);

	if (!text)
		supply->busy = supply->stolen = NAN;
	for (char *at = text; at && (at = strstr(at, "\ncpu"));) {
		uint64_t column[COLUMNS];

		at += strlen("\ncpu");
		for (int i = 0; i < COLUMNS; i++)
			column[i] = strtoull(at, &at, 10);
		if (!CPU_ISSET_S(column[CPU_NUMBER], sizeof(gauge->allowed), gauge->allowed))
			continue;
		supply->busy += tick * (double)(column[USER] + column[NICE] + column[SYSTEM]);
		supply->stolen += tick * (double)column[STEAL];
	}
}

/* The caller frees it; NULL if there is no such file. */
static char *read_control(const char *directory, const char *name)
{
	char path[PATH_MAX + NAME_MAX], *text = NULL;

	snprintf(path, sizeof(path), "%s/%s", directory, name);

	auto_close int fd = file_open_regular(path);

	if (fd >= 0)
		file_read_all(fd, BUFSIZ, &text);
	return text;
}

/* In CPUs; 0 for no limit. Version 2 has "QUOTA PERIOD" in one file, version 1 a file for each. */
static double read_quota(const char *directory)
{
	auto_free char *both = read_control(directory, "cpu.max");
	auto_free char *quota = read_control(directory, "cpu.cfs_quota_us");
	auto_free char *period = read_control(directory, "cpu.cfs_period_us");
	char *rest;

	if (!both && !(quota && period))
		return 0;

	double quota_us = strtod(both ? both : quota, &rest);

	return quota_us > 0 ? quota_us / strtod(both ? rest : period, NULL) : 0;
}

static double read_throttled(const char *directory)
{
	auto_free char *text = directory ? read_control(directory, "cpu.stat") : NULL;
	int64_t us = text ? host_key_number(text, "throttled_usec") : -1;
	int64_t ns = text ? host_key_number(text, "throttled_time") : -1;

	if (us >= 0)
		return (double)us / 1e6;
	return ns >= 0 ? (double)ns / 1e9 : NAN;
}

/* Any ancestor's quota applies too, and the tightest is the one that throttles. */
static void find_quota(pid_t pid, struct cpu_supply *supply)
{
	struct cgroup_place place;

	if (cgroup_of_cpu(pid, &place) < 0)
		return;
	for (char *end = strchr(place.path, '\0'); end && end >= place.path + place.mount_length;
	     end = strrchr(place.path, '/')) {
		*end = '\0';

		double quota = read_quota(place.path);

		if (quota > 0 && (!supply->cgroup || quota < supply->quota_cpus)) {
			free(supply->cgroup);
			supply->cgroup = strdup(place.path);
			supply->quota_cpus = quota;
		}
	}
}

static void follow_cgroup(struct supply_gauge *gauge, pid_t tid)
{
	struct cpu_supply now = { 0 };

	find_quota(tid, &now);
	if (!now.cgroup || text_equal(now.cgroup, gauge->at_start.cgroup ?: "")) {
		free(now.cgroup);
		return;
	}
	free(gauge->at_start.cgroup);
	gauge->at_start = now;
	gauge->at_start.throttled = read_throttled(now.cgroup);
}

void supply_start(struct supply_gauge *gauge, pid_t tid)
{
	*gauge = (struct supply_gauge){ 0 };
	sched_getaffinity(tid, sizeof(gauge->allowed), gauge->allowed);
	follow_cgroup(gauge, tid);
	host_read_all(&gauge->stat_at_start, HOST_PROC, "stat");
}

void supply_follow(struct supply_gauge *gauge, const struct ids *runnable)
{
	const size_t size = sizeof(gauge->allowed);
	cpu_set_t all[CPU_SETS] = { 0 }, own[CPU_SETS];

	if (runnable->len < max_of(gauge->most_runnable, (size_t)1))
		return;
	gauge->most_runnable = runnable->len;
	vec_for_each(tid, runnable)
		if (sched_getaffinity(*tid, size, own) == 0)
			CPU_OR_S(size, all, all, own);
	if (CPU_COUNT_S(size, all))
		memcpy(gauge->allowed, all, size);
	follow_cgroup(gauge, runnable->at[0]);
}

void supply_stop(struct supply_gauge *gauge, struct cpu_supply *supply)
{
	auto_free char *stat = NULL;

	*supply = gauge->at_start;
	supply->cgroup = take_pointer(gauge->at_start.cgroup);
	supply->throttled = read_throttled(supply->cgroup) - gauge->at_start.throttled;
	supply->allowed_cpus = CPU_COUNT_S(sizeof(gauge->allowed), gauge->allowed);
	host_read_all(&stat, HOST_PROC, "stat");
	add_cpu_times(gauge, stat, 1, supply);
	add_cpu_times(gauge, gauge->stat_at_start, -1, supply);
}

void supply_free(struct supply_gauge *gauge)
{
	free(gauge->at_start.cgroup);
	free(gauge->stat_at_start);
}
