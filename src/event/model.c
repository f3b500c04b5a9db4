#include "event/model.h"

#include <fnmatch.h>
#include <json.h>

#include "base/cleanup.h"
#include "base/text.h"

DEFINE_RELEASE(struct json_object, json_object_put)
#define auto_json auto_release(json_object_put)

/* A test parses every file, so NULL can only mean that memory ran out. */
static struct json_object *parse_file(const char *name)
{
	char path[64];

	snprintf(path, sizeof(path), "events/%s.json", name);
	return json_tokener_parse(model_file(path) ?: "");
}

static const char *text_of(const struct json_object *object, const char *key)
{
	return json_object_get_string(json_object_object_get(object, key));
}

static bool row_matches(const struct json_object *row, const char *cpu_id, const char *pmu)
{
	const struct json_object *cpus = json_object_object_get(row, "cpus");

	if (fnmatch(text_of(row, "pmu") ?: "*", pmu, 0) != 0)
		return false;
	for (size_t i = 0; i < json_object_array_length(cpus); i++)
		if (fnmatch(json_object_get_string(json_object_array_get_idx(cpus, i)), cpu_id,
			    0) == 0)
			return true;
	return false;
}

/* False when out of memory. A missing key gives NULL. */
static bool copy_text(struct arena *arena, const struct json_object *object, const char *key,
		      const char **copy)
{
	const char *text = text_of(object, key);

	*copy = text ? arena_string(arena, text) : NULL;
	return !text || *copy;
}

static struct model_event *find_event(const struct model_events *events, const char *name)
{
	vec_for_each(event, events)
		if (text_equal(event->name, name))
			return event;
	return NULL;
}

static int set_event(struct arena *arena, struct model_events *events, const char *name,
		     const struct json_object *facts)
{
	struct model_event *event = find_event(events, name) ?: vec_extend(events, 1);

	if (!event)
		return -ENOMEM;

	const char *inherited = event->about;

	event->name = arena_string(arena, name);
	if (!event->name || !copy_text(arena, facts, "about", &event->about) ||
	    !copy_text(arena, facts, "terms", &event->terms) ||
	    !copy_text(arena, facts, "sysfs", &event->sysfs) ||
	    !copy_text(arena, facts, "generic", &event->generic) ||
	    !copy_text(arena, facts, "vendor", &event->vendor))
		return -ENOMEM;
	event->about = event->about ?: inherited;
	return 0;
}

static int load_model(const char *name, struct arena *arena, struct model_events *events)
{
	auto_json struct json_object *model = parse_file(name);

	if (!model)
		return -ENOMEM;

	const char *base = text_of(model, "inherits");
	int status = base ? load_model(base, arena, events) : 0;

	json_object_object_foreach(json_object_object_get(model, "events"), event, facts)
		status = status ?: set_event(arena, events, event, facts);
	return status;
}

int model_load_events(const char *cpu_id, const char *pmu, struct arena *arena,
		      struct model_events *events)
{
	auto_json struct json_object *rows = parse_file("cpus");

	for (size_t i = 0; rows && i < json_object_array_length(rows); i++) {
		const struct json_object *row = json_object_array_get_idx(rows, i);

		if (row_matches(row, cpu_id, pmu))
			return load_model(text_of(row, "model"), arena, events);
	}
	return -ENOMEM; /* the last row matches every CPU */
}
