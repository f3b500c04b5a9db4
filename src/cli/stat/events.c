/* Which events `tacho stat` counts. */
#include "base/error.h"
#include "capture/take.h"
#include "cli/run.h"
#include "cli/stat/stat.h"

/* The two sides of a ratio share a group where they fit, and so are counted at the same times. */
static const char *const detailed_events[] = {
	"{L1-dcache-loads,L1-dcache-load-misses}:W,{LLC-loads,LLC-load-misses}:W",
	("{L1-icache-loads,L1-icache-load-misses}:W,{dTLB-loads,dTLB-load-misses}:W,"
	 "{iTLB-loads,iTLB-load-misses}:W"),
	"{L1-dcache-prefetches,L1-dcache-prefetch-misses}:W",
};

static int add_usual_events(const struct target_spec *spec, struct event_list *list,
			    struct tacho_error *err)
{
	static const char *const stalls[] = { "stalled-cycles-frontend", "stalled-cycles-backend" };
	const struct pmu_list *cores = pmus_cores(&list->pmus);
	bool cpus = run_names_cpus(spec);
	struct pmu_event listed;
	int status = event_list_parse(list, cpus ? "cpu-clock" : "task-clock", err);

	status = status ?:
			  event_list_parse(list,
					   "context-switches,cpu-migrations,page-faults,"
					    "{cycles,instructions}:W,{branches,branch-misses}:W",
					   err);
	for (size_t i = 0; status == 0 && cores && cores->len && i < ARRAY_SIZE(stalls); i++)
		if (pmu_find_event(cores->at[0]->name, stalls[i], &listed) == 0)
			status = event_list_parse(list, stalls[i], err);
	return status;
}

static void choose_level(struct event *event, bool user)
{
	if (event->levels_chosen || (event->pmu && !event->pmu->core))
		return;
	event->levels_chosen = true;
	event->attr.exclude_user = !user;
	event->attr.exclude_kernel = user;
	event->attr.exclude_hv = 1;
}

/* The names of -e are also looked up for functions, and by the program's own regions. */
static int share_tables(const char *directory, struct tacho_error *err)
{
	auto_free char *absolute = directory ? realpath(directory, NULL) : NULL;

	if (directory && (!absolute || setenv("TACHO_TABLES", absolute, 1) < 0))
		return error_errno(err, "cannot read the tables in %s", directory);
	return 0;
}

int stat_choose_events(struct stat_arguments *arguments, struct event_list *list,
		       struct tacho_error *err)
{
	bool chosen = arguments->events.len || arguments->metric_names.len || arguments->only_time;
	int status = chosen ? 0 : add_usual_events(&arguments->target, list, err);

	status = status ?: share_tables(arguments->tables.directory, err);
	vec_for_each(text, &arguments->events)
		status = status ?: event_list_parse(list, *text, err);
	for (size_t i = 0; i < min_of((size_t)arguments->detail, ARRAY_SIZE(detailed_events)); i++)
		status = status ?: event_list_parse(list, detailed_events[i], err);
	if (status == 0 && arguments->metric_names.len)
		status = metric_set_plan(&arguments->metrics, list, err);
	/* A metric may need no event, or be one that cannot be had here. */
	if (status == 0 && !list->requests)
		status = event_list_parse(list, "duration_time", err);
	if (arguments->all_user || arguments->all_kernel)
		vec_for_each(event, &list->events)
			choose_level(event, arguments->all_user);
	return status;
}

int stat_choose_metrics(struct stat_arguments *arguments, struct tacho_error *err)
{
	struct metric_set *set = &arguments->metrics;

	if (!arguments->metric_names.len && !arguments->tables.cpu_id)
		return 0;
	if (!arguments->input)
		take_suit_target(&arguments->tables, &arguments->target, arguments->counting.split);

	int status = metric_set_open(set, &arguments->tables, err);

	vec_for_each(names, &arguments->metric_names)
		status = status ?: metric_set_add(set, *names, err);
	set->what_there_is = !arguments->metric_names.len;
	return status == 0 && set->what_there_is ? metric_set_add(set, NULL, err) : status;
}
