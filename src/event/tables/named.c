/* The tables' names for the event parser, and so for stat, record, list and the library. */
#include "base/error.h"
#include "event/names.h"
#include "event/tables/encoding.h"
#include "event/tables/metric_body.h"

static int open_once(const struct event_list *list, void **state, struct tacho_error *err)
{
	struct tables_options options = { .cpu_id = list->cpu_id, .directory = list->tables };
	struct tables *tables = *state;
	int status = tables ? 0 : tables_open(&options, &tables, err);

	*state = tables;
	return status;
}

static int visit_event(const struct tables *tables, const struct table_event *event,
		       const struct record *record, const char *name,
		       const struct event_visitor *visitor, struct tacho_error *err)
{
	const char *scaled = record_text(record, "ScaleUnit");
	struct event_definition definition = {
		.name = name,
		.pmu = event->pmu,
		.terms = event_is_hidden(tables, event) ? NULL : event->terms,
		.description = record_text(record, "BriefDescription") ?:
				       record_text(record, "PublicDescription"),
		.topic = event->core ? "core" : "uncore",
	};

	if (scaled)
		definition.scale = formula_read_number(scaled, &definition.unit);
	return visitor->visit(visitor->context, &definition, err);
}

static const struct record *best_record(const struct tables *tables, const char *name,
					const char *role)
{
	vec_for_each(shelf, &tables->shelves) {
		const struct record *record = shelf_find(shelf, name, false, role);

		if (record && record_has_encoding(record))
			return record;
	}
	return NULL;
}

static int find(struct event_list *list, void **state, const char *name,
		const struct event_visitor *visitor, struct tacho_error *err)
{
	/* A tracepoint must not cost a table, and no vendor's name with a suffix looks like one. */
	if (name[strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789_*")] == ':')
		return 0;

	int status = open_once(list, state, err);
	struct tables *tables = *state;
	const struct table_event *event, *previous = NULL;

	for (size_t i = 0; status == 0 && i < tables->cores.len; i++) {
		const struct core_type *core = tables->cores.at[i];

		status = tables_find_event(tables, name, core, &event, err);
		/* perf's modifiers are the event parser's business, and so are generic names. */
		if (status == -ENOENT ||
		    (status == 0 && (event == previous || event->user_only || event->kernel_only ||
				     (!event->core && !event->pmu)))) {
			status = 0;
			continue;
		}
		if (status == 0)
			status = visit_event(tables, event, best_record(tables, name, core->role),
					     name, visitor, err);
		previous = event;
	}
	return status;
}

static int list_record(struct tables *tables, const struct record *record,
		       const struct event_visitor *visitor, struct tacho_error *err)
{
	const struct core_type *core = cores_find(tables, record->role);
	struct encoding encoding = encoding_start(tables);

	if (!core || best_record(tables, record->name, record->role) != record ||
	    record_field(record, "Unlisted"))
		return 0;

	int status = encoding_from_record(&encoding, tables, record, core, err);

	if (status < 0)
		return status;

	const struct table_event *event = encoding_finish(tables, &encoding, record->name);

	return event ? visit_event(tables, event, record, record->name, visitor, err) :
		       error_no_memory(err);
}

int tables_list_events(struct tables *tables, const struct event_visitor *visitor,
		       struct tacho_error *err)
{
	int status = 0;

	vec_for_each(shelf, &tables->shelves)
		status = status ?:
				  shelf_read(shelf,
					     PART_CORE | PART_MATRIX | PART_UNCORE |
						     PART_EXPERIMENTAL,
					     err);
	vec_for_each(shelf, &tables->shelves)
		vec_for_each(record, &shelf->events)
			if (status >= 0)
				status = list_record(tables, *record, visitor, err);
	return status;
}

static int list_all(struct event_list *list, void **state, const struct event_visitor *visitor,
		    struct tacho_error *err)
{
	return open_once(list, state, err) ?: tables_list_events(*state, visitor, err);
}

static void close_state(void *state)
{
	tables_close(state);
}

const struct event_source tables_source = { find, list_all, close_state };
