#include "capture/take.h"

#include <linux/capability.h>

#include "base/error.h"
#include "host/access.h"
#include "host/topology.h"

/* Two types of core are read a moment apart. */
#define ALL_THE_TIME_PERCENT 99.9

static bool has_whole_cores(const struct ids *cpus)
{
	vec_for_each(cpu, cpus) {
		auto_vec struct ids siblings = { 0 };

		topology_siblings(*cpu, &siblings);
		vec_for_each(sibling, &siblings)
			if (!ids_contain(cpus, *sibling))
				return false;
	}
	return true;
}

void take_suit_target(struct tables_options *options, const struct target_spec *spec,
		      enum split split)
{
	options->threads_apart = !(spec->all_cpus || spec->cpus.len) || spec->cgroup ||
				 split == SPLIT_CPU || split == SPLIT_THREAD ||
				 !has_whole_cores(&spec->cpus);
	options->no_any_thread = !options->cpu_id &&
				 access_setting("perf_event_paranoid") > ACCESS_SYSTEM &&
				 !access_capable(CAP_PERFMON) && !access_capable(CAP_SYS_ADMIN);
}

static struct measured_count measured_count_of(const struct count *count,
					       const struct table_event *event, size_t group,
					       size_t run)
{
	return (struct measured_count){
		.event = event,
		.value = count->value,
		.group = group,
		.run = run,
		.running_ns = count->running_ns,
		.running_percent = count->running_percent,
		.cause = count->gap.cause,
		.remedy = count->gap.remedy,
	};
}

/* Full groups take turns, so the shares of a core type's groups add up to the task's time there. */
static void settle_core_type(const struct core_type *core, struct measured_count *counts,
			     size_t length)
{
	double presence = 0;

	for (size_t i = 0; i < length; i++)
		if (counts[i].event->core == core && (!i || counts[i].group != counts[i - 1].group))
			presence += counts[i].running_percent;
	for (size_t i = 0; presence > 0 && presence < 100 && i < length; i++) {
		struct measured_count *count = &counts[i];

		if (count->event->core != core)
			continue;
		count->value.number *= presence / 100;
		count->running_percent *= 100 / presence;
		if (count->running_percent >= ALL_THE_TIME_PERCENT &&
		    count->value.quality == QUALITY_SCALED)
			count->value.quality = QUALITY_MEASURED;
	}
}

/* On a hybrid CPU, the time on other cores must not look like multiplexing. */
static void settle_core_types(struct tables *tables, struct measured *measured, size_t first)
{
	if (tables_core_types(tables)->len > 1 && first < measured->counts.len)
		vec_for_each(core, tables_core_types(tables))
			settle_core_type(*core, measured->counts.at + first,
					 measured->counts.len - first);
}

static double enabled_ns(const struct measured_count *count)
{
	return count->running_ns * 100 / count->running_percent;
}

static bool share_pmu(const struct table_event *a, const struct table_event *b)
{
	return a->core == b->core && (a->core || (a->pmu && b->pmu && text_equal(a->pmu, b->pmu)));
}

/*
 * Groups are started and read one after another, and no two runs are equally long. So the counts
 * from @first on are brought to the time of their PMU's first count.
 */
static void align_times(struct measured *measured, size_t first)
{
	for (size_t i = first; i < measured->counts.len; i++) {
		struct measured_count *count = &measured->counts.at[i];
		const struct measured_count *model = measured->counts.at;

		if ((!count->event->core && !count->event->pmu) || count->event->role == ROLE_TSC ||
		    !(enabled_ns(count) > 0))
			continue;
		while (!share_pmu(model->event, count->event) || !(enabled_ns(model) > 0))
			model++;
		count->value.number *= enabled_ns(model) / enabled_ns(count);
	}
}

static size_t next_group(const struct measured *measured)
{
	return measured->counts.len ? measured->counts.at[measured->counts.len - 1].group + 1 : 0;
}

static const struct count *find_request(const struct tally *tally, size_t request)
{
	vec_for_each(count, &tally->counts)
		if (count->request == request)
			return count;
	return NULL;
}

int take_planned(struct tables *tables, const struct plan *plan, const struct tally *tally,
		 size_t first_request, struct measured *measured)
{
	size_t first = measured->counts.len, request = first_request;
	size_t run = first ? measured->counts.at[first - 1].run + 1 : 0;

	if (!first)
		measured->seconds = isnan(tally->seconds) ? 0 : tally->seconds;
	vec_for_each(group, plan) {
		size_t number = next_group(measured);

		vec_for_each(event, &group->events) {
			const struct count *count = find_request(tally, request++);

			if (count && vec_push(&measured->counts,
					      measured_count_of(count, *event, number, run)) < 0)
				return -ENOMEM;
		}
	}
	settle_core_types(tables, measured, first);
	align_times(measured, first);
	return 0;
}

/* A file does not show its groups, but the events of one ran for exactly as long. */
static bool continues_group(const struct measured *measured, const struct measured_count *next)
{
	for (size_t i = measured->counts.len; i > 0; i--) {
		const struct measured_count *count = &measured->counts.at[i - 1];

		if (count->group != next->group)
			break;
		if (count->event == next->event ||
		    islessgreater(count->running_ns, next->running_ns))
			return false;
	}
	return true;
}

static bool all_limited_alike(const struct measured *measured)
{
	bool user = true, kernel = true;

	vec_for_each(count, &measured->counts) {
		user &= !count->event->core || count->event->user_only;
		kernel &= !count->event->core || count->event->kernel_only;
	}
	return user || kernel;
}

/* What was counted in one mode alone gives that mode's tree. */
static void forget_modes(struct tables *tables, struct measured *measured)
{
	vec_for_each(count, &measured->counts) {
		const struct table_event *event = count->event;
		auto_free char *plain = event->core ? strdup(event->spec) : NULL;

		if (!plain)
			continue;
		/* "cpu/event=0x3c/u" or "r11:u" */
		plain[strlen(plain) - (strchr(plain, '/') ? 1 : 2)] = '\0';
		tables_find_event(tables, plain, event->core, &count->event, NULL);
	}
}

int take_named(struct tables *tables, const struct tally *tally, struct measured *measured,
	       struct tacho_error *err)
{
	measured->seconds = isnan(tally->seconds) ? 0 : tally->seconds;
	vec_for_each(count, &tally->counts) {
		const struct table_event *event = NULL;
		int status = tables_find_event(tables, count->event, NULL, &event, err);

		if (status == -ENOENT)
			continue;
		if (status < 0)
			return status;

		size_t group = max_of(next_group(measured), (size_t)1) - 1;
		struct measured_count next = measured_count_of(count, event, group, 0);

		next.group += !continues_group(measured, &next);
		if (vec_push(&measured->counts, next) < 0)
			return error_no_memory(err);
	}
	if (all_limited_alike(measured))
		forget_modes(tables, measured);
	settle_core_types(tables, measured, 0);
	return 0;
}
