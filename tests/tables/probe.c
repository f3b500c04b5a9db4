/*
 * Shows what the tables make of a CPU, for the tests beside this file.
 *
 * usage: probe tree|metrics|events CPU_ID on|off DIRECTORY|- [NAME=VALUE...]
 *
 * Standard input has a line for each event: its spelling, and after a tab its count. The output
 * is a JSON result.
 */
#include "base/map.h"
#include "base/text.h"
#include "event/tables/metric.h"
#include "result/json.h"

static struct tables *tables;
static struct map counts; /* from events to the bits of their counts */
static struct tacho_error err;

static void check(int status)
{
	if (status >= 0)
		return;
	fprintf(stderr, "%s\n", err.message);
	_exit(1);
}

static struct value count_of(void *context, const struct table_event *event)
{
	const struct map_entry *entry = map_find(&counts, (uintptr_t)event);

	return (struct value){ .number = entry ? (double)entry->number : 0,
			       .quality = entry ? QUALITY_MEASURED : QUALITY_NOT_COUNTED };
}

static struct metric_inputs inputs = { count_of };

static struct value value_of(void *context, const struct metric *metric)
{
	check(metric_prepare(tables, (struct metric *)metric, &err));
	return metric_evaluate(metric, &inputs);
}

static void describe_event(struct row *row, const struct table_event *event)
{
	row_set_text(row, "name", event->name);
	row_set_text(row, "spec", event->spec);
	row_set_count(row, "config", event->config);
	row_set_count(row, "config1", event->config1);
	row_set_count(row, "counters", event->counters);
	row_set_integer(row, "fixed", event->fixed_counter);
	row_set_integer(row, "extra", event->extra);
	row_set_flag(row, "any_thread", event->any_thread);
	row_set_flag(row, "halves", event->halves_counters);
}

static void read_counts(struct table *rows)
{
	char line[512];

	while (fgets(line, sizeof(line), stdin)) {
		char *count = line, *spelling = strsep(&count, "\t\n");
		const struct table_event *event;
		int status = tables_find_event(tables, spelling, NULL, &event, &err);
		struct row *row = table_add_row(rows);

		if (text_equal(spelling, "duration_time"))
			inputs.seconds = strtod(count, NULL) / 1e9;
		if (status == -ENOENT)
			continue;
		check(status);
		describe_event(row, event);
		map_put(&counts, (uintptr_t)event)->number = strtoull(count, NULL, 10);
	}
}

static void describe_events(struct row *row, const char *key, const struct table_events *events)
{
	struct table *rows = row_table(row, key);

	vec_for_each(event, events)
		describe_event(table_add_row(rows), *event);
}

static void describe_metric(struct row *row, struct metric *metric)
{
	auto_vec struct table_events located = { 0 };

	row_set_value(row, value_of(NULL, metric));
	row_set_text(row, "name", metric->name);
	row_set_text(row, "key", metric->key);
	row_set_text(row, "origin", metric->origin);
	row_set_text(row, "pmu", metric->core->pmu);
	row_set_count(row, "level", metric->level);
	row_set_text(row, "parent", metric->parent ? metric->parent->key : NULL);
	row_set_text(row, "missing", metric->missing);
	describe_events(row, "events", &metric->events);
	check(metric_locate_events(tables, metric, &located, &err));
	describe_events(row, "locate", &located);

	struct value over = metric_over_threshold(metric, value_of, NULL);

	if (value_present(over))
		row_set_flag(row, "over_threshold", over.number != 0);
}

int main(int argc, char **argv)
{
	if (argc < 5)
		return 2;

	struct tables_options options = {
		.cpu_id = argv[2],
		.smt = text_equal(argv[3], "on") ? TABLES_SMT_ON : TABLES_SMT_OFF,
		.directory = text_equal(argv[4], "-") ? NULL : argv[4],
		.constants = { (const char **)argv + 5, argc - 5 },
	};
	auto_result struct result *result = result_new("probe");
	auto_vec struct metric_list metrics = { 0 };

	check(tables_open(&options, &tables, &err));
	read_counts(result_table(result, "events"));
	if (text_equal(argv[1], "metrics"))
		check(tables_all_metrics(tables, &metrics, &err));
	if (text_equal(argv[1], "tree"))
		vec_for_each(core, tables_core_types(tables))
			check(tables_topdown(tables, *core, &metrics, &err));

	struct table *rows = result_table(result, "metrics");

	vec_for_each(metric, &metrics)
		describe_metric(table_add_row(rows), *metric);
	check(result_write_json(result, stdout));
	map_free(&counts);
	tables_close(tables);
	return 0;
}
