#include "event/tables/inventory.h"

#include "base/error.h"
#include "event/names.h"
#include "event/tables/metric_body.h"

static int accept_event(void *context, const struct event_definition *definition,
			struct tacho_error *err)
{
	return 0;
}

static int check_all(struct tables *tables, struct tacho_error *err)
{
	auto_vec struct metric_list metrics = { 0 };
	int status = tables_list_events(tables, &(struct event_visitor){ accept_event }, err);

	status = status ?: tables_all_metrics(tables, &metrics, err);
	vec_for_each(metric, &metrics)
		status = status ?: metric_prepare(tables, *metric, err);
	return status;
}

static int describe_core(struct tables *tables, const struct core_type *core, struct row *row,
			 struct tacho_error *err)
{
	auto_vec struct metric_list nodes = { 0 };
	int status = tables_topdown(tables, core, &nodes, err);
	unsigned int levels = 0;

	vec_for_each(node, &nodes)
		levels = max_of(levels, (*node)->level);
	row_set_text(row, "name", core->name);
	row_set_text(row, "pmu", core->pmu);
	row_set_count(row, "levels", levels);
	row_set_count(row, "nodes", nodes.len);
	row_set_text(row, "origin", nodes.len ? nodes.at[0]->origin : NULL);
	row_set_text(row, "note", nodes.len ? NULL : core->method_note);
	return status;
}

static void describe_shelf(const struct tables *tables, const struct shelf *shelf, struct row *row)
{
	const struct table_source *source = shelf->source;
	size_t events = 0, metrics = 0;

	vec_for_each(record, &shelf->events)
		events += !(*record)->replaced && !record_field(*record, "Unlisted");
	vec_for_each(record, &shelf->metrics)
		metrics += record_is_usable(tables, *record);
	row_set_text(row, "origin", format_name(source->format));
	row_set_text(row, "version", source->files.len ? source->files.at[0].version : NULL);
	row_set_text(row, "directory", source->root);
	row_set_count(row, "events", events);
	row_set_count(row, "metrics", metrics);
}

int tables_inventory(struct tables *tables, struct result *result, struct tacho_error *err)
{
	const char *id = tables->cpu_id;
	int status = check_all(tables, err);

	row_set_text(result_top(result), "cpu_id", id);
	row_set_text(result_top(result), "cache", sources_cache(&tables->arena));
	vec_for_each(core, &tables->cores)
		status = status ?:
				  describe_core(tables, *core,
						table_add_row(result_table(result, "core_types")),
						err);
	vec_for_each(shelf, &tables->shelves)
		describe_shelf(tables, shelf, table_add_row(result_table(result, "table_sources")));
	if (!tables->sources.len)
		result_note(
			result, "Only the built-in events and metrics are there.",
			"no vendor table for this CPU was found",
			result_printf(result,
				      "run 'tacho tables fetch%s%s'; with no network, fetch and "
				      "pack with --cpu-id %s elsewhere, and install the pack here",
				      tables->foreign ? " --cpu-id " : "",
				      tables->foreign ? id : "", id));
	return status;
}
