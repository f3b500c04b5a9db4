#include "analysis/metrics/set.h"

#include "base/error.h"
#include "capture/take.h"

int metric_set_open(struct metric_set *set, const struct tables_options *options,
		    struct tacho_error *err)
{
	return tables_open(options, &set->tables, err);
}

void metric_set_free(struct metric_set *set)
{
	plan_free(&set->plan);
	vec_free(&set->metrics);
	tables_close(take_pointer(set->tables));
}

static bool has_metric(const struct metric_set *set, const struct metric *metric)
{
	vec_for_each(known, &set->metrics)
		if (*known == metric)
			return true;
	return false;
}

int metric_set_add(struct metric_set *set, const char *names, struct tacho_error *err)
{
	auto_vec struct metric_list found = { 0 };
	auto_free char *copy = names ? strdup(names) : NULL;
	int status = names ? 0 : tables_all_metrics(set->tables, &found, err);

	if (names && !copy)
		return error_no_memory(err);
	for (char *rest = copy, *name; status == 0 && (name = strsep(&rest, ", "));)
		if (*name || (!rest && !found.len))
			status = tables_find_metrics(set->tables, name, &found, err);
	vec_for_each(each, &found) {
		struct metric *metric = *each;

		status = status ?: metric_prepare(set->tables, metric, err);
		if (status < 0 || has_metric(set, metric) ||
		    (set->quiet_undefined && text_equal(metric->missing ?: "", METRIC_UNDEFINED)))
			continue;
		if (vec_push(&set->metrics, metric) < 0)
			return error_no_memory(err);
	}
	return status;
}

/* The counters are shown by the tables' names, not by their codes. */
static void name_requests(const struct metric_set *set, struct event_list *list)
{
	size_t request = set->first_request;

	vec_for_each(group, &set->plan) {
		vec_for_each(planned, &group->events) {
			vec_for_each(event, &list->events)
				if (event->request == request)
					event->name = (*planned)->name;
			request++;
		}
	}
}

int metric_set_plan(struct metric_set *set, struct event_list *list, struct tacho_error *err)
{
	int status = plan_metrics(set->tables, &set->metrics,
				  &(struct plan_options){ .live = true }, &set->plan, err);

	set->planned = true;
	set->first_request = list->requests;
	if (status < 0 || !set->plan.len)
		return status;

	auto_free char *text = plan_text(&set->plan, "");

	status = text ? event_list_parse(list, text, err) : error_no_memory(err);
	name_requests(set, list);
	return status;
}

struct reach {
	bool core, uncore;
};

static struct reach reach_of(const struct metric *metric)
{
	struct reach reach = { 0 };

	vec_for_each(event, &metric->events) {
		reach.core |= (*event)->core != NULL;
		reach.uncore |= !(*event)->core && (*event)->pmu && (*event)->role != ROLE_TSC;
	}
	return reach;
}

struct report {
	const struct metric_set *set;
	const struct tally *tally;
	struct measured measured;
	bool machine_wide; /* the uncore counted for everyone, and the cores did not */
	bool user_only;
	size_t first_row;
	struct result *result, *notes;
};

static void note_absence(const struct report *r, const struct metric *metric, const char *cause,
			 const char *remedy)
{
	result_note(r->notes, result_printf(r->notes, "%s has no value.", metric->name), cause,
		    remedy);
}

static void explain(const struct report *r, const struct metric *metric,
		    const struct measured_basis *basis)
{
	if (metric->missing)
		note_absence(r, metric, metric->missing, "");
	else if (basis->lacking && !r->set->planned && !basis->cause)
		note_absence(r, metric,
			     result_printf(r->notes, "the file has no count of %s",
					   basis->lacking->name),
			     result_printf(r->notes, "count %s too", basis->lacking->spec));
	/* An event that failed has its own note. */
	else if (!basis->lacking && r->tally->scope.split == SPLIT_NONE && isnan(r->tally->time))
		note_absence(
			r, metric,
			r->measured.seconds > 0 ? "its formula divides by a count of 0" :
						  "it divides by a count of 0, or needs the time",
			r->measured.seconds > 0 ? "" :
						  "give the time with --const duration_s=SECONDS");
}

/* CPI and the like follow from the counters anyway, and their rows come just before. */
static bool is_reported(const struct report *r, const char *name)
{
	const struct table *metrics = result_find_table(r->result, "metrics");

	for (size_t i = r->first_row; i > 0 && row_text(table_row(metrics, i - 1), "event"); i--)
		if (text_equal(row_text(table_row(metrics, i - 1), "name") ?: "", name))
			return tables_core_types(r->set->tables)->len == 1;
	return false;
}

static void add_row(const struct report *r, const struct metric *metric)
{
	struct measured_basis basis;
	struct value value = measured_metric(&r->measured, metric, &basis);
	struct reach reach = reach_of(metric);

	if (is_reported(r, metric->name) ||
	    (r->set->what_there_is && (!value_present(value) || !metric->events.len)))
		return;
	if (r->machine_wide && reach.core && reach.uncore) {
		value.quality = QUALITY_NOT_COUNTED;
		note_absence(r, metric,
			     "it would set the whole machine's counts against the target's",
			     "measure the whole machine with -a");
	} else if (!value_present(value)) {
		explain(r, metric, &basis);
	}
	/* An uncore is read on one CPU of each socket. */
	if (!value_present(value) && reach.uncore && r->tally->scope.split != SPLIT_NONE)
		return;
	value.unit = metric->unit;

	struct row *row = result_add_metric(r->result, metric->name, value);

	tally_label_row(r->tally, row);
	row_set_real(row, "running_percent", basis.running_percent);
	row_set_text(row, "origin", metric->origin);
	if (tables_core_types(r->set->tables)->len > 1 && reach.core)
		row_set_text(row, "pmu", metric->core->pmu);
	if (r->machine_wide && reach.uncore)
		row_set_flag(row, "machine_wide", true);
	if (r->user_only && reach.core)
		row_set_flag(row, "user_only", true);
}

int metric_set_report(const struct metric_set *set, const struct tally *tally,
		      struct result *result, struct result *notes, struct tacho_error *err)
{
	struct report r = { set, tally, .result = result, .notes = notes };
	int status = 0;

	if (!set->metrics.len)
		return 0;
	r.first_row = table_length(result_find_table(result, "metrics"));
	if (!set->planned)
		status = take_named(set->tables, tally, &r.measured, err);
	else if (take_planned(set->tables, &set->plan, tally, set->first_request, &r.measured) < 0)
		status = error_no_memory(err);
	vec_for_each(count, &tally->counts) {
		r.machine_wide |= count->machine_wide;
		r.user_only |= count->user_only;
	}
	vec_for_each(metric, &set->metrics)
		if (status == 0)
			add_row(&r, *metric);
	measured_free(&r.measured);
	return status;
}
