/* Binding the names in a metric's formula to events, constants and other metrics. */
#include <math.h>
#include <strings.h>

#include "base/error.h"
#include "event/tables/metric_body.h"

#define REFERENCE_DEPTH_LIMIT 24
#define IN_PROGRESS UINT64_MAX

/* One metric's formula, which takes in those of the metrics that it names. */
struct compiler {
	struct tables *tables;
	const struct core_type *core;
	struct formula *formula;
	const struct record *record; /* whose text is being parsed */
	const char *word;	     /* in that text, being resolved */
	struct map steps;	     /* from each record that was taken in to its result */
	unsigned int depth;
	bool blamed; /* the failure already names its file */
};

static int resolve(void *context, const char *function, const char *name, struct tacho_error *err);

static PRINTF_LIKE(2, 3) int missing(struct compiler *c, const char *format, ...)
{
	va_list args;

	va_start(args, format);

	const char *why = arena_vprintf(&c->tables->arena, format, args);

	va_end(args);
	return why ? formula_missing(c->formula, why) : -ENOMEM;
}

static int known_or_missing(struct compiler *c, double value, const char *option)
{
	if (isnan(value))
		return missing(c, "it needs --const %s=NUMBER", option);
	return formula_constant(c->formula, value);
}

static int constant(struct compiler *c, const char *name)
{
	const char *option;
	double value = constants_find(c->tables, name, &option);

	return known_or_missing(c, value, option);
}

static int times(struct compiler *c, int a, int b)
{
	return formula_binary(c->formula, FORMULA_MULTIPLY, a, b);
}

static int seconds(struct compiler *c)
{
	const char *option;
	double given = constants_find(c->tables, "duration_s", &option);

	return isnan(given) ? formula_input(c->formula, NULL) : formula_constant(c->formula, given);
}

static int tsc_rate(struct compiler *c)
{
	const struct table_event *event;
	const char *option;
	double rate = constants_find(c->tables, "tsc_hz", &option);

	if (!isnan(rate))
		return formula_constant(c->formula, rate);
	if (tables_find_event(c->tables, "TSC", NULL, &event, NULL) < 0 ||
	    events_why_absent(c->tables, event))
		return known_or_missing(c, rate, option);
	return formula_input(c->formula, event);
}

/* Of one CPU, in the time that was measured. */
static int tsc_ticks(struct compiler *c)
{
	return times(c, tsc_rate(c), seconds(c));
}

static bool in_progress(const struct compiler *c, const struct record *record)
{
	const struct map_entry *entry = map_find(&c->steps, (uintptr_t)record);

	return entry && entry->number == IN_PROGRESS;
}

static int parse_record(struct compiler *c, const struct record *record, struct tacho_error *err)
{
	const char *text = record_text(record, formula_key(record));
	const struct record *outer = c->record;
	int step;

	c->record = record;
	if (++c->depth > REFERENCE_DEPTH_LIMIT)
		step = error_set(err, E2BIG, "metrics name each other more than %d deep",
				 REFERENCE_DEPTH_LIMIT);
	else if (!text)
		step = error_set(err, EBADMSG, "it is missing");
	else
		step = formula_parse(c->formula, text, &(struct formula_names){ resolve, c }, err);
	c->depth--;
	c->record = outer;
	if (step >= 0 || step == -ENOMEM || c->blamed)
		return step;
	c->blamed = true;
	return record_blame(record, formula_key(record), err);
}

static int take_in(struct compiler *c, const struct record *record, struct tacho_error *err)
{
	struct map_entry *entry = map_find(&c->steps, (uintptr_t)record);

	if (entry)
		return (int)entry->number;
	if (!(entry = map_put(&c->steps, (uintptr_t)record)))
		return error_no_memory(err);
	entry->number = IN_PROGRESS;

	int step = parse_record(c, record, err);

	map_find(&c->steps, (uintptr_t)record)->number = step;
	return step;
}

/* 1 if it is known. */
static int find_event(struct compiler *c, const char *name, const struct table_event **event,
		      struct tacho_error *err)
{
	struct tacho_error cause;
	int status = events_find(c->tables, c->record->shelf, name, c->core, event, &cause);

	if (status == 0 || status == -ENOENT)
		return status == 0;
	c->blamed = true;
	if (err)
		*err = cause;
	return status;
}

static int input(struct compiler *c, const struct table_event *event)
{
	const char *why = events_why_absent(c->tables, event);

	return why ? formula_missing(c->formula, why) : formula_input(c->formula, event);
}

/* The built-in formula that does without @event, under whichever name; or NULL. */
static const struct record *find_stand_in(struct compiler *c, const struct table_event *event)
{
	struct shelf *shelf = built_in_shelf(c->tables);

	vec_for_each(record, &shelf->metrics) {
		const struct table_event *replaced;

		if (!(*record)->replaced && record_field(*record, "StandsIn") &&
		    cores_find(c->tables, (*record)->role) == c->core &&
		    events_find(c->tables, shelf, (*record)->name, c->core, &replaced, NULL) == 0 &&
		    replaced == event)
			return *record;
	}
	return NULL;
}

static int count_of(struct compiler *c, const char *name, struct tacho_error *err)
{
	const struct table_event *event;
	int found = find_event(c, name, &event, err);

	if (found <= 0)
		return found ?: missing(c, "no table has the event %s", name);
	if (!event->any_thread && !event_is_hidden(c->tables, event))
		return input(c, event);

	const struct record *stand_in = find_stand_in(c, event);

	if (stand_in && !in_progress(c, stand_in))
		return take_in(c, stand_in, err);
	if (event->any_thread && c->tables->options.no_any_thread)
		return missing(
			c, "%s counts a core's other thread, which needs root and no hypervisor",
			name);
	return input(c, event);
}

static int instances_of(struct compiler *c, const char *name, struct tacho_error *err)
{
	const struct table_event *event;
	const char *option = NULL;
	int found = find_event(c, name, &event, err);

	if (found <= 0)
		return found ?: missing(c, "no table has the event %s", name);

	double count = constants_instances(c->tables, event, &option);

	return known_or_missing(c, count, option);
}

/* The formulas ask this only of clocks, which run alike in every unit. */
static int one_unit_of(struct compiler *c, const char *name, struct tacho_error *err)
{
	int sum = count_of(c, name, err);
	int units = sum < 0 ? sum : instances_of(c, name, err);

	return formula_binary(c->formula, FORMULA_DIVIDE, sum,
			      times(c, units, constant(c, "num_packages")));
}

/* Some formulas test the latency, and have a typical cost for when it is not known. */
static bool tests_latency(const struct compiler *c)
{
	char test[256];

	snprintf(test, sizeof(test), record_is_intel(c->record) ? "if ( %s > = 0 )" : "if 0 < %s",
		 c->word);
	return strstr(record_text(c->record, formula_key(c->record)), test);
}

static int latency_of(struct compiler *c, const char *name, struct tacho_error *err)
{
	vec_for_each(shelf, &c->tables->shelves) {
		int status = shelf_read(shelf, PART_CORE | PART_LATENCY, err);
		double cycles = shelf_latency(shelf, name);

		c->blamed = status < 0;
		if (status < 0)
			return status;
		if (!isnan(cycles))
			return formula_estimate(c->formula, formula_constant(c->formula, cycles));
	}
	if (tests_latency(c))
		return formula_estimate(c->formula, formula_constant(c->formula, -1));
	return missing(c, "no table has the retire latency of %s", name);
}

/* Cuts @ending off @name, if it is there. */
static bool cut_ending(char *name, const char *ending)
{
	size_t length = strlen(name), cut = strlen(ending);
	bool there = length > cut && text_equal(name + length - cut, ending);

	if (there)
		name[length - cut] = '\0';
	return there;
}

/* An event, or what a suffix makes of it. */
static int event_term(struct compiler *c, const char *spelling, struct tacho_error *err)
{
	char name[256];

	text_copy(name, sizeof(name), spelling);
	if (cut_ending(name, ":retire_latency") || cut_ending(name, ":R"))
		return latency_of(c, name, err);
	if (cut_ending(name, "@R"))
		return latency_of(c, strchr(name, '@') ? strchr(name, '@') + 1 : name, err);
	if (cut_ending(name, ":one_unit"))
		return one_unit_of(c, name, err);
	if (cut_ending(name, ":percore") && c->tables->smt)
		return missing(c, "it needs %s of each thread and of its whole core", name);
	return count_of(c, name, err);
}

/* What an alias of an Intel formula stands for, in the list under @key; or NULL. */
static const char *aliased(const struct compiler *c, const char *key, const char *alias)
{
	struct json_object *list = record_field(c->record, key);

	json_for_each(item, list)
		if (text_equal(json_text(item, "Alias") ?: "", alias))
			return json_text(item, "Name");
	return NULL;
}

static int intel_constant(struct compiler *c, const char *name)
{
	const char *end;
	double number = formula_read_number(name, &end);

	if (!*end)
		return formula_constant(c->formula, number);
	if (strcasecmp(name, "DURATIONTIMEINSECONDS") == 0)
		return seconds(c);
	if (strcasecmp(name, "DURATIONTIMEINMILLISECONDS") == 0)
		return times(c, seconds(c), formula_constant(c->formula, 1000));
	if (!text_equal(name, "SYSTEM_TSC_FREQ"))
		return constant(c, name);
	/* Top-down formulas divide this "frequency" by the time. */
	return text_equal(record_text(c->record, "Category") ?: "", "TMA") ? tsc_ticks(c) :
									     tsc_rate(c);
}

static int resolve_intel(struct compiler *c, const char *function, const char *alias,
			 struct tacho_error *err)
{
	const char *event = aliased(c, "Events", alias);

	if (!event)
		return intel_constant(c, aliased(c, "Constants", alias) ?: alias);
	if (function)
		return one_unit_of(c, event, err);
	if (text_equal(event, "TSC"))
		return times(c, tsc_ticks(c), constant(c, "logical_cpus_counted"));
	return event_term(c, event, err);
}

static int resolve_function(struct compiler *c, const char *function, const char *name,
			    struct tacho_error *err)
{
	const struct table_event *event;

	if (text_equal(function, "strcmp_cpuid_str"))
		return formula_constant(c->formula, cpu_id_matches(name, c->tables->cpu_id));
	if (text_equal(function, "source_count"))
		return instances_of(c, name, err);
	if (!text_equal(function, "has_event"))
		return one_unit_of(c, name, err);

	int found = find_event(c, name, &event, err);

	return found < 0 ?
		       found :
		       formula_constant(c->formula, found && !events_why_absent(c->tables, event));
}

static int resolve(void *context, const char *function, const char *name, struct tacho_error *err)
{
	struct compiler *c = context;

	c->word = name;
	if (text_equal(name, "#NA"))
		return formula_missing(c->formula, METRIC_UNDEFINED);
	if (record_is_intel(c->record))
		return resolve_intel(c, function, name, err);
	if (function)
		return resolve_function(c, function, name, err);
	if (strcasecmp(name, "#SYSTEM_TSC_FREQ") == 0)
		return tsc_rate(c);
	if (*name == '#')
		return constant(c, name);
	if (text_equal(name, "duration_time"))
		return seconds(c);
	if (text_equal(name, "TSC"))
		return tsc_ticks(c);

	const struct record *metric = shelf_find(c->record->shelf, name, true, c->core->role);

	if (!metric || record_field(metric, "StandsIn"))
		return event_term(c, name, err);
	if (!in_progress(c, metric))
		return take_in(c, metric, err);
	/* A metric may have the name of the event that it scales. */
	if (metric == c->record && shelf_find(metric->shelf, name, false, c->core->role))
		return event_term(c, name, err);
	return error_set(err, EBADMSG, "%s is defined by itself", name);
}

static int list_events(struct metric_body *body)
{
	struct map seen = { 0 };
	int status = 0;

	vec_for_each(step, &body->formula) {
		if (step->op != FORMULA_INPUT || !step->input ||
		    map_find(&seen, (uintptr_t)step->input))
			continue;
		if (!map_put(&seen, (uintptr_t)step->input) ||
		    vec_push(&body->metric.events, step->input) < 0)
			status = -ENOMEM;
	}
	map_free(&seen);
	return status;
}

int metric_compile(struct metric_body *body, struct tacho_error *err)
{
	struct compiler c = { body->tables, body->metric.core, &body->formula };
	int result = take_in(&c, body->record, err);

	map_free(&c.steps);
	if (result < 0)
		return result;
	if (formula_finish(&body->formula, result) < 0 || list_events(body) < 0)
		return error_no_memory(err);
	body->metric.missing = formula_why_missing(&body->formula);
	return 0;
}
