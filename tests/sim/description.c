#include "description.h"

#include <limits.h>
#include <stdarg.h>

#include "base/cleanup.h"
#include "base/text.h"

#define EXIT_BROKEN_SIMULATION 99

void sim_fail(const char *format, ...)
{
	va_list args;

	fputs("simulated kernel: ", stderr);
	va_start(args, format);
	vfprintf(stderr, format, args);
	va_end(args);
	fputc('\n', stderr);
	exit(EXIT_BROKEN_SIMULATION);
}

/* A JSON merge patch (RFC 7386): objects merge, null removes, and anything else replaces. */
static void merge(struct json_object *target, struct json_object *patch)
{
	json_object_object_foreach(patch, key, value) {
		struct json_object *old = json_object_object_get(target, key);

		if (!value)
			json_object_object_del(target, key);
		else if (json_object_is_type(value, json_type_object) &&
			 json_object_is_type(old, json_type_object))
			merge(old, value);
		else
			json_object_object_add(target, key, json_object_get(value));
	}
}

static struct json_object *read_layer(const char *folder, const char *name)
{
	char path[PATH_MAX];

	if (strchr(name, '/'))
		text_copy(path, sizeof(path), name);
	else
		snprintf(path, sizeof(path), "%s/%s%s.json",
			 getenv("TACHO_SIM_MACHINES") ?: SIM_MACHINES, folder, name);

	struct json_object *layer = json_object_from_file(path);

	if (!json_object_is_type(layer, json_type_object))
		sim_fail("%s is not a readable JSON object", path);
	return layer;
}

/* Lays @pmu, which it frees, over the file that its "like" names. */
static struct json_object *resolve_like(struct json_object *pmu)
{
	const char *like = description_text(pmu, "like");

	if (!*like)
		return pmu;

	struct json_object *base = resolve_like(read_layer("pmus/", like));

	merge(base, pmu);
	json_object_object_del(base, "like");
	json_object_put(pmu);
	return base;
}

static void resolve_pmus(struct json_object *layer)
{
	struct json_object *pmus = description_find(layer, "pmus");

	if (!pmus)
		return;
	json_object_object_foreach(pmus, name, pmu)
		if (pmu)
			json_object_object_add(pmus, name, resolve_like(json_object_get(pmu)));
}

/* Lays the parts that @layer names over @machine, and then @layer itself, which it frees. */
static void apply(struct json_object *machine, struct json_object *layer)
{
	struct json_object *parts = description_find(layer, "parts");

	for (size_t i = 0; i < description_length(parts); i++)
		apply(machine, read_layer("parts/", json_object_get_string(
							    json_object_array_get_idx(parts, i))));
	resolve_pmus(layer);
	merge(machine, layer);
	json_object_put(layer);
}

struct json_object *description_load(const char *name, const char *patch)
{
	struct json_object *machine = json_object_new_object();
	struct json_object *changes = json_tokener_parse(patch ?: "{}");

	if (!json_object_is_type(changes, json_type_object))
		sim_fail("the patch is not a JSON object: %s", patch);
	apply(machine, read_layer("", name));
	apply(machine, changes);
	return machine;
}

struct json_object *description_find(struct json_object *object, const char *path)
{
	struct json_object *found = NULL;

	return object && json_pointer_getf(object, &found, "/%s", path) == 0 ? found : NULL;
}

const char *description_text(struct json_object *object, const char *path)
{
	return json_object_get_string(description_find(object, path)) ?: "";
}

int64_t description_as_number(struct json_object *value)
{
	uint64_t number;

	if (!json_object_is_type(value, json_type_string))
		return json_object_get_int64(value);
	if (text_to_u64(json_object_get_string(value), &number) < 0)
		sim_fail("\"%s\" is not a number", json_object_get_string(value));
	return (int64_t)number;
}

int64_t description_number(struct json_object *object, const char *path)
{
	return description_as_number(description_find(object, path));
}

uint64_t description_bits(struct json_object *object, const char *path)
{
	const char *text = description_text(object, path);
	auto_vec struct ids ids = { 0 };
	uint64_t bits = 0;

	if (*text && (text_to_ids(text, &ids) < 0 || ids.at[ids.len - 1] >= 64))
		sim_fail("\"%s\" is not a list of numbers below 64", text);
	vec_for_each(id, &ids)
		bits |= UINT64_C(1) << *id;
	return bits;
}
