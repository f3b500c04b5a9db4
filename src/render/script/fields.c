#include "render/script/fields.h"

#include "base/cleanup.h"
#include "base/error.h"
#include "base/nearest.h"
#include "base/text.h"

static const struct {
	const char *name;
	uint64_t needs; /* any of these PERF_SAMPLE_* */
} field_kinds[] = {
	[SCRIPT_COMM] = { "comm" },
	[SCRIPT_PID] = { "pid", PERF_SAMPLE_TID },
	[SCRIPT_TID] = { "tid", PERF_SAMPLE_TID },
	[SCRIPT_CPU] = { "cpu", PERF_SAMPLE_CPU },
	[SCRIPT_TIME] = { "time", PERF_SAMPLE_TIME },
	[SCRIPT_PERIOD] = { "period" },
	[SCRIPT_EVENT] = { "event" },
	[SCRIPT_TRACE] = { "trace" },
	[SCRIPT_ADDR] = { "addr", PERF_SAMPLE_ADDR },
	[SCRIPT_WEIGHT] = { "weight", PERF_SAMPLE_WEIGHT | PERF_SAMPLE_WEIGHT_STRUCT },
	[SCRIPT_IP] = { "ip", PERF_SAMPLE_IP | PERF_SAMPLE_CALLCHAIN },
	[SCRIPT_SYM] = { "sym" },
	[SCRIPT_SYMOFF] = { "symoff" },
	[SCRIPT_DSO] = { "dso" },
	[SCRIPT_BRSTACK] = { "brstack", PERF_SAMPLE_BRANCH_STACK },
	[SCRIPT_PHYS_ADDR] = { "phys_addr", PERF_SAMPLE_PHYS_ADDR },
	[SCRIPT_SRCLINE] = { "srcline" },
};

static int find_field(const char *word, struct tacho_error *err)
{
	struct nearest nearest = { .typed = word };

	for (size_t field = 0; field < ARRAY_SIZE(field_kinds); field++) {
		if (strcasecmp(word, field_kinds[field].name) == 0)
			return (int)field;
		nearest_offer(&nearest, field_kinds[field].name);
	}
	error_describe(err, EINVAL, "unknown field '%s'", word);
	nearest_remedy(&nearest, "", "'tacho script --help' lists the fields", err);
	return -EINVAL;
}

int script_fields_parse(struct script_fields *fields, const char *text, struct tacho_error *err)
{
	auto_free char *copy = strdup(text);
	char *rest = copy;

	if (!copy)
		return error_no_memory(err);
	for (const char *word; (word = strtok_r(rest, ", ", &rest));) {
		bool change = *word == '+' || *word == '-';
		int field = find_field(word + change, err);

		if (field < 0)
			return field;
		*(*word == '-' ? &fields->removed : &fields->added) |= SCRIPT_BIT(field);
		fields->replaced |= !change;
	}
	return fields->added || fields->removed ? 0 : error_set(err, EINVAL, "no field is given");
}

unsigned int script_fields_present(uint64_t sample_type)
{
	unsigned int present = 0;

	for (size_t field = 0; field < ARRAY_SIZE(field_kinds); field++)
		if (!field_kinds[field].needs || field_kinds[field].needs & sample_type)
			present |= SCRIPT_BIT(field);
	return present;
}

const char *script_missing_field(const struct script_fields *fields,
				 const struct recording *recording)
{
	unsigned int missing = fields->added;

	vec_for_each(event, &recording->events)
		missing &= ~script_fields_present(event->attr.sample_type);
	return missing ? field_kinds[__builtin_ctz(missing)].name : NULL;
}
