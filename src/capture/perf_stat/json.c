/* perf stat -j: an object on each line. */
#include <json-c/json.h>

#include "base/text.h"
#include "capture/perf_stat/line.h"

DEFINE_RELEASE(struct json_object, json_object_put)

/* perf writes its numbers with the locale's decimal comma, which is not JSON. */
static void mend_decimals(char *text)
{
	bool quoted = false;

	for (char *at = text; *at; at++) {
		if (*at == '\\' && at[1])
			at++;
		else if (*at == '"')
			quoted = !quoted;
		else if (!quoted && *at == ',' && at > text && is_digit(at[-1]) && is_digit(at[1]))
			*at = '.';
	}
}

/* NULL if it is missing. Numbers are given as they were written. */
static const char *member(struct json_object *object, const char *key)
{
	return json_object_get_string(json_object_object_get(object, key));
}

static double number_member(struct json_object *object, const char *key)
{
	double number = NAN;

	take_decimal(member(object, key) ?: "", &number);
	return number;
}

static void read_scope(struct json_object *object, struct line *line)
{
	const char *place = member(object, "core")	     ?:
				    member(object, "die")    ?:
				    member(object, "socket") ?:
							       member(object, "node");
	const char *thread = member(object, "thread");
	double cpu = number_member(object, "cpu");

	if (place && take_place(place, line))
		line->scope.cpus =
			(int)fmin(fmax(number_member(object, "aggregate-number"), 0), IDS_LIMIT);
	else if (thread)
		read_thread(thread, strlen(thread), line);
	else if (cpu < IDS_LIMIT)
		line->scope = (struct scope){ .split = SPLIT_CPU, .cpu = (int)cpu };
}

bool line_read_json(const char *text, struct line *line)
{
	char mended[LONGEST_LINE];

	text_copy(mended, sizeof(mended), text);
	mend_decimals(mended);

	auto_release(json_object_put) struct json_object *object = json_tokener_parse(mended);
	const char *value = member(object, "counter-value"), *event = member(object, "event");

	*line = empty_line();
	if (!value || !event || !*event)
		return false;

	const char *end = take_decimal(value, &line->value.number) ?: take_value(value, line);

	if (!end || *end)
		return false;
	line->has_fraction = line->value.number != floor(line->value.number);
	text_copy(line->event, sizeof(line->event), event);
	text_copy(line->unit, sizeof(line->unit), member(object, "unit") ?: "");
	text_copy(line->cgroup, sizeof(line->cgroup), member(object, "cgroup") ?: "");
	line->time = number_member(object, "interval");
	line->running_ns = number_member(object, "event-runtime");
	line->running_percent = number_member(object, "pcnt-running");
	line->spread_percent = number_member(object, "variance");
	if (text_equal(member(object, "metric-unit") ?: "", "CPUs utilized"))
		line->cpus_used = number_member(object, "metric-value");
	read_scope(object, line);
	return true;
}
