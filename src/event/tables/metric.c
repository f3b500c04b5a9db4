/* Making, finding and evaluating metrics. */
#include <ctype.h>
#include <strings.h>

#include "base/error.h"
#include "base/nearest.h"
#include "event/tables/metric_body.h"

#define TMA_PREFIX "tma_"

static const char *without_prefix(const char *name)
{
	return strncasecmp(name, TMA_PREFIX, strlen(TMA_PREFIX)) ? name : name + strlen(TMA_PREFIX);
}

/* What follows @prefix in one of @groups, a list with ';' between; or NULL. */
static const char *find_group(const char *groups, const char *prefix)
{
	for (const char *at = groups; at; at = strchr(at, ';')) {
		at += *at == ';';
		if (strncasecmp(at, prefix, strlen(prefix)) == 0)
			return at + strlen(prefix);
	}
	return NULL;
}

static bool in_group(const char *groups, const char *name)
{
	while (groups && (groups = find_group(groups, name))) {
		if (!*groups || *groups == ';')
			return true;
		groups = strchr(groups, ';');
	}
	return false;
}

/* The "2" of "TopdownL2", or of AMD's "PipelineL2". */
static const char *find_level(const char *groups)
{
	return find_group(groups, "TopdownL") ?: find_group(groups, "PipelineL");
}

static unsigned int level_of(const struct record *record, const char *groups)
{
	if (!record_is_intel(record)) {
		const char *level = find_level(groups);

		return level && isdigit((unsigned char)*level) ? *level - '0' : 0;
	}

	int level = json_object_get_int(record_field(record, "Level"));
	bool node = text_equal(record_text(record, "Category") ?: "", "TMA") &&
		    !text_after(record->name, "Info_") && !text_after(record->name, "Bottleneck_");

	return node && level > 0 && level <= METRIC_LEVELS_LIMIT ? level : 0;
}

/* Intel's formulas give their unit. Linux's have a factor before it, or give a fraction. */
static void set_unit(struct metric_body *body)
{
	const char *unit = record_text(body->record, "UnitOfMeasure");
	const char *scaled = record_text(body->record, "ScaleUnit");

	body->scale = scaled ? formula_read_number(scaled, &unit) ?: 1 : 1;
	if (body->metric.level && !scaled && !record_is_intel(body->record))
		body->scale = 100;
	if (body->metric.level || (unit && (*unit == '%' || text_after(unit, "percent"))))
		unit = "%";
	body->metric.unit = unit && *unit ? unit : NULL;
}

bool record_is_usable(const struct tables *tables, const struct record *record)
{
	bool is_hint = record->shelf->source->format == FORMAT_BUILT_IN &&
		       (!record_field(record, "MetricExpr") || record_field(record, "StandsIn"));

	return !record->replaced && !is_hint && cores_find(tables, record->role);
}

struct metric *metric_of(struct tables *tables, struct record *record)
{
	if (record->metric)
		return record->metric;

	struct metric_body *body = arena_alloc(&tables->arena, sizeof(*body));
	char *key = arena_string(&tables->arena, without_prefix(record->name));
	const char *groups = record_text(record, "MetricGroup") ?: "";

	if (!body || !key || vec_push(&tables->metrics, &body->metric) < 0)
		return NULL;
	for (char *c = key; *c; c++)
		*c = (char)tolower((unsigned char)*c);
	body->metric = (struct metric){
		.name = record->name,
		.key = key,
		.description = record_text(record, "BriefDescription") ?: "",
		.groups = groups,
		.origin = format_name(record->shelf->source->format),
		.core = cores_find(tables, record->role),
		.level = level_of(record, groups),
	};
	body->tables = tables;
	body->record = record;
	set_unit(body);
	return record->metric = &body->metric;
}

void metrics_free(struct tables *tables)
{
	vec_for_each(metric, &tables->metrics) {
		vec_free(&(*metric)->events);
		vec_free(&(*metric)->threshold_needs);
		vec_free(&body_of(*metric)->formula);
		vec_free(&body_of(*metric)->threshold);
	}
	vec_free(&tables->metrics);
}

int metrics_read(struct tables *tables, struct shelf *shelf, struct tacho_error *err)
{
	/* Where AMD's metrics are, for one, no file's name tells. */
	unsigned int parts = PART_METRICS | (shelf->source->format == FORMAT_INTEL ? 0 : PART_CORE);

	return shelf_read(built_in_shelf(tables), PART_CORE, err) ?: shelf_read(shelf, parts, err);
}

struct record *metric_sibling(const struct metric *beside, const char *name)
{
	const struct metric_body *body = body_of(beside);
	const struct shelf *shelf = body->record->shelf;
	const char *long_name = text_after(name, "metric_TMA_");
	char plain[128];

	/* Intel's long names are like "metric_TMA_..Fetch_Latency(%)". */
	text_copy(plain, sizeof(plain), long_name ? long_name + strspn(long_name, ".") : name);
	plain[strcspn(plain, "(")] = '\0';

	struct record *found = shelf_find(shelf, plain, true, beside->core->role);

	if (!found) {
		snprintf(plain, sizeof(plain), TMA_PREFIX "%s", name);
		found = shelf_find(shelf, plain, true, beside->core->role);
	}
	return found && record_is_usable(body->tables, found) ? found : NULL;
}

const struct record *metric_model(const struct metric *metric)
{
	return shelf_find(built_in_shelf(body_of(metric)->tables), metric->key, true,
			  metric->core->role);
}

/* Whether a better shelf has a metric of this name for the same type of core. */
static bool is_shadowed(const struct metric *metric)
{
	const struct metric_body *body = body_of(metric);
	char prefixed[128];

	snprintf(prefixed, sizeof(prefixed), TMA_PREFIX "%s", metric->key);
	for (struct shelf *shelf = body->tables->shelves.at; shelf < body->record->shelf; shelf++)
		if (shelf_find(shelf, metric->key, true, metric->core->role) ||
		    shelf_find(shelf, prefixed, true, metric->core->role))
			return true;
	return false;
}

static int add_shelf(struct tables *tables, struct shelf *shelf, struct metric_list *metrics,
		     struct tacho_error *err)
{
	int status = metrics_read(tables, shelf, err);

	vec_for_each(record, &shelf->metrics) {
		if (status < 0 || !record_is_usable(tables, *record))
			continue;

		struct metric *metric = metric_of(tables, *record);

		if (!metric || (!is_shadowed(metric) && vec_push(metrics, metric) < 0))
			return error_no_memory(err);
	}
	return status;
}

int tables_all_metrics(struct tables *tables, struct metric_list *metrics, struct tacho_error *err)
{
	int status = 0;

	vec_for_each(shelf, &tables->shelves)
		status = status ?: add_shelf(tables, shelf, metrics, err);
	return status;
}

/* perf's names for the levels of the tree serve for every table. */
static bool is_member(const struct metric *metric, const char *group)
{
	const char *level = find_level(group);

	if (level && level[0] && !level[1])
		return metric->level && metric->level == (unsigned int)(*level - '0');
	return in_group(metric->groups, group);
}

/* A group's members for one type of core come from one table, lest some be there twice. */
static bool joins(const struct metric_list *members, size_t first, const struct metric *metric)
{
	for (size_t i = first; i < members->len; i++)
		if (members->at[i]->core == metric->core)
			return members->at[i]->origin == metric->origin;
	return true;
}

static int unknown_metric(const struct tables *tables, const struct metric_list *all,
			  const char *name, struct tacho_error *err)
{
	struct nearest nearest = { .typed = name };

	vec_for_each(metric, all)
		nearest_offer(&nearest, (*metric)->name);
	error_describe(err, ENOENT, "unknown metric '%s'", name);
	nearest_remedy(&nearest, "",
		       tables->sources.len ? "'tacho list metrics' shows those of this CPU" :
					     "'tacho tables fetch' adds the vendor's metrics",
		       err);
	return -ENOENT;
}

int tables_find_metrics(struct tables *tables, const char *name, struct metric_list *metrics,
			struct tacho_error *err)
{
	auto_vec struct metric_list all = { 0 };
	size_t before = metrics->len;
	int status = tables_all_metrics(tables, &all, err);

	if (status < 0)
		return status;
	vec_for_each(metric, &all)
		if (strcasecmp((*metric)->key, without_prefix(name)) == 0)
			status = status ?: vec_push(metrics, *metric);
	if (metrics->len == before && *name)
		vec_for_each(metric, &all)
			if (is_member(*metric, name) && joins(metrics, before, *metric))
				status = status ?: vec_push(metrics, *metric);
	if (status < 0)
		return error_no_memory(err);
	return metrics->len > before ? 0 : unknown_metric(tables, &all, name, err);
}

int metric_prepare(struct tables *tables, struct metric *metric, struct tacho_error *err)
{
	struct metric_body *body = body_of(metric);

	if (body->prepared)
		return 0;
	body->formula.len = body->threshold.len = 0;
	metric->events.len = metric->threshold_needs.len = 0;

	int status = metric_compile(body, err) ?: threshold_compile(body, err);

	body->prepared = status == 0;
	return status;
}

static struct value read_input(const void *context, const void *event)
{
	const struct metric_inputs *inputs = context;

	if (event)
		return inputs->count(inputs->context, event);
	return (struct value){ .number = inputs->seconds,
			       .quality = inputs->seconds > 0 ? QUALITY_MEASURED :
								QUALITY_NOT_COUNTED };
}

struct value metric_evaluate(const struct metric *metric, const struct metric_inputs *inputs)
{
	const struct metric_body *body = body_of(metric);
	struct value value = formula_evaluate(&body->formula, read_input, inputs);

	value.number *= body->scale;
	value.unit = metric->unit;
	return value;
}
