/* When a metric is worth a look. Where a table does not say, the built-in model may. */
#include "base/error.h"
#include "event/tables/metric_body.h"

enum threshold_units {
	IN_OWN_UNITS,	  /* Intel's, and the built-in ones */
	IN_FORMULA_UNITS, /* Linux's: before the factor of "ScaleUnit" */
	IN_FRACTIONS,	  /* Intel's for E-cores, which have no aliases */
};

struct threshold {
	struct metric_body *body;
	enum threshold_units units;
	struct json_object *aliases;
};

static int note_need(struct metric_list *needs, struct metric *metric)
{
	vec_for_each(need, needs)
		if (*need == metric)
			return 0;
	return vec_push(needs, metric);
}

static int resolve(void *context, const char *function, const char *name, struct tacho_error *err)
{
	const struct threshold *t = context;
	struct formula *formula = &t->body->threshold;

	json_for_each(alias, t->aliases)
		if (text_equal(json_text(alias, "Alias") ?: "", name))
			name = json_text(alias, "Value") ?: name;

	struct record *record = function ? NULL : metric_sibling(&t->body->metric, name);

	if (!record)
		return formula_missing(formula, "its threshold names an unknown metric");

	struct metric *metric = metric_of(t->body->tables, record);
	double divisor = 1;

	if (!metric || note_need(&t->body->metric.threshold_needs, metric) < 0)
		return -ENOMEM;
	if (t->units == IN_FORMULA_UNITS)
		divisor = body_of(metric)->scale;
	else if (t->units == IN_FRACTIONS && strstr(name, "(%)"))
		divisor = 100;

	int value = formula_input(formula, metric);

	return formula_binary(formula, FORMULA_DIVIDE, value, formula_constant(formula, divisor));
}

int threshold_compile(struct metric_body *body, struct tacho_error *err)
{
	const struct record *record = body->record, *model = metric_model(&body->metric);
	struct json_object *intel = record_field(record, "Threshold");
	struct threshold t = { body, IN_OWN_UNITS,
			       json_object_object_get(intel, "ThresholdMetrics") };
	const char *key = intel ? "Threshold" : "MetricThreshold";
	const char *text = intel ? json_text(intel, "Formula") : record_text(record, key);

	if (!text && model)
		text = record_text(model, "MetricThreshold");
	else if (record->shelf->source->format == FORMAT_LINUX)
		t.units = IN_FORMULA_UNITS;
	else if (intel && !json_length(t.aliases))
		t.units = IN_FRACTIONS;
	if (!text)
		return 0;

	int step =
		formula_parse(&body->threshold, text, &(struct formula_names){ resolve, &t }, err);

	if (step < 0)
		return step == -ENOMEM ? step : record_blame(record, key, err);
	return formula_finish(&body->threshold, step) < 0 ? error_no_memory(err) : 0;
}

struct reader {
	struct value (*value_of)(void *context, const struct metric *);
	void *context;
};

static struct value read_metric(const void *context, const void *metric)
{
	const struct reader *reader = context;

	return reader->value_of(reader->context, metric);
}

struct value metric_over_threshold(const struct metric *metric,
				   struct value (*value_of)(void *context, const struct metric *),
				   void *context)
{
	return formula_evaluate(&body_of(metric)->threshold, read_metric,
				&(struct reader){ value_of, context });
}
