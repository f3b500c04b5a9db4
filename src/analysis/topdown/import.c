#include "analysis/topdown/import.h"

#include "analysis/topdown/tree.h"
#include "base/error.h"
#include "capture/take.h"

/* A file does not say how it was counted, but on Intel cores its events show it. */
static const struct way {
	bool threads_apart, no_any_thread, no_perf_metrics;
} ways[] = { { false }, { true }, { true, true }, { .no_perf_metrics = true } };

static int open_prepared(const struct topdown_options *options, struct topdown **topdown,
			 struct tacho_error *err)
{
	int status = topdown_open(options, topdown, err);

	if (status < 0)
		return status;
	vec_for_each(tree, &(*topdown)->trees)
		vec_for_each(node, &tree->nodes)
			if (node->chosen)
				status = status ?: node_prepare(*topdown, node, err);
	return status;
}

struct fit {
	size_t metrics;	     /* that have all their events in the file */
	bool level_1_lacks;  /* one */
	const char *lacking; /* an event that level 1 needs */
	bool both_threads;   /* the file has an event that counts a core's two threads */
};

static const char *lacking_event(const struct measured *measured, const struct metric *metric)
{
	vec_for_each(event, &metric->events) {
		bool found = false;

		vec_for_each(count, &measured->counts)
			found |= count->event == *event;
		if (!found)
			return (*event)->name;
	}
	return NULL;
}

static bool has_events(const struct measured *measured, const struct metric *metric)
{
	return !metric->missing && !lacking_event(measured, metric);
}

static int try_fit(struct topdown *topdown, const struct tally *tally, struct fit *fit,
		   struct tacho_error *err)
{
	auto_call(measured_free) struct measured measured = { 0 };
	int status = take_named(topdown->tables, tally, &measured, err);

	vec_for_each(count, &measured.counts)
		fit->both_threads |= count->event->any_thread;
	vec_for_each(tree, &topdown->trees) {
		vec_for_each(node, &tree->nodes) {
			bool has = node->chosen && has_events(&measured, node->metric);

			fit->metrics += has;
			fit->level_1_lacks |= node->chosen && !node->parent && !has;
			if (node->chosen && !node->parent)
				fit->lacking =
					fit->lacking ?: lacking_event(&measured, node->metric);
		}
		vec_for_each(metric, &tree->stalls)
			fit->metrics += has_events(&measured, *metric);
	}
	return status;
}

static int open_best_way(const struct topdown_options *given, const struct tally *tally,
			 struct topdown **best, struct tacho_error *err)
{
	struct topdown_options options = *given;
	size_t most = 0;
	char lack[128] = "";

	for (size_t i = 0; i < ARRAY_SIZE(ways);) {
		auto_topdown struct topdown *topdown = NULL;
		struct fit fit = { 0 };

		options.tables.threads_apart = ways[i].threads_apart;
		options.tables.no_any_thread = ways[i].no_any_thread;
		options.tables.no_perf_metrics = ways[i].no_perf_metrics;

		int status = open_prepared(&options, &topdown, err) ?:
				     try_fit(topdown, tally, &fit, err);

		if (status < 0)
			return status;
		if (fit.both_threads && options.tables.smt == TABLES_SMT_AUTO) {
			options.tables.smt = TABLES_SMT_ON;
			continue;
		}
		if (!i && fit.lacking)
			snprintf(lack, sizeof(lack), ": there is no count of %s", fit.lacking);
		i = fit.level_1_lacks ? i + 1 : ARRAY_SIZE(ways);
		if (fit.metrics > most) {
			if (*best)
				topdown_free(*best);
			*best = take_pointer(topdown);
			most = fit.metrics;
		}
	}
	if (most)
		return 0;
	error_describe(err, ENODATA, "its events give no top-down node of %s%s",
		       options.tables.cpu_id ?: "this machine's CPU", lack);
	error_remedy(err, "name the CPU that counted them with --cpu-id and --smt; "
			  "--print-perf-command gives the events to count");
	return -ENODATA;
}

int topdown_import(const struct topdown_options *options, const struct tallies *tallies,
		   struct result *result, struct tacho_error *err)
{
	auto_topdown struct topdown *topdown = NULL;

	if (!tallies->len)
		return error_set(err, ENODATA, "it has no counts");

	int status = open_best_way(options, tallies->at, &topdown, err);

	vec_for_each(tally, tallies) {
		auto_call(measured_free) struct measured measured = { 0 };

		status = status ?: take_named(topdown->tables, tally, &measured, err);
		if (status < 0)
			return status;
		topdown_evaluate(topdown, &measured);
		topdown_add_rows(topdown, tally, result);
	}
	topdown_describe(topdown, result);
	topdown_conclude(topdown, 100, false, result);
	return 0;
}
