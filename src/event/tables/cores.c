/* The types of core of a CPU, from models/metrics/cpus.json and from the machine. */
#include <fnmatch.h>

#include "base/error.h"
#include "event/model.h"
#include "event/tables/handle.h"
#include "host/kernel.h"

#define CPUID_PERFORMANCE_MONITORING 0xa
#define FIXED_COUNT_MASK 0x1f
#define SLOTS_COUNTER 3

DEFINE_RELEASE(struct json_object, json_object_put)

static const char *kept_text(struct tables *tables, const struct json_object *object,
			     const char *key)
{
	const char *text = json_text(object, key);

	return text ? arena_string(&tables->arena, text) : NULL;
}

static int json_number(const struct json_object *object, const char *key)
{
	return json_object_get_int(json_object_object_get(object, key));
}

static bool covers(const struct json_object *model, const char *cpu_id)
{
	const char *rest = json_text(model, "other_cpus");

	json_for_each(pattern, json_object_object_get(model, "cpus"))
		if (cpu_id_matches(json_object_get_string(pattern), cpu_id))
			return true;
	return rest && fnmatch(rest, cpu_id, 0) == 0;
}

static void mark_codes(bool marks[UINT8_MAX + 1], const char *list)
{
	auto_vec struct ids codes = { 0 };

	if (list)
		text_to_ids(list, &codes);
	vec_for_each(code, &codes)
		marks[(uint8_t)*code] = true;
}

static int add_parts(struct tables *tables, const struct core_type *core, const char *folder,
		     const struct json_object *parts)
{
	json_for_each(part, parts) {
		struct table_file file = { .part = PART_CORE, .role = core->role };

		file.path = arena_printf(&tables->arena, "metrics/%s%s.json", folder,
					 json_object_get_string(part));
		if (!file.path || vec_push(&tables->models.files, file) < 0)
			return -ENOMEM;
	}
	return 0;
}

static int add_core(struct tables *tables, const struct json_object *json)
{
	struct core_type *core = arena_alloc(&tables->arena, sizeof(*core));
	int alone = tables->smt ? 0 : json_number(json, "counters_without_smt");

	if (!core || vec_push(&tables->cores, core) < 0)
		return -ENOMEM;
	*core = (struct core_type){
		.role = kept_text(tables, json, "role"),
		.name = kept_text(tables, json, "name"),
		.counters = alone ?: json_number(json, "counters"),
		.fixed_counters = json_number(json, "fixed_counters"),
		.method_note = kept_text(tables, json, "note"),
	};
	mark_codes(core->low_codes, json_text(json, "low_codes"));
	mark_codes(core->halving_codes, tables->smt ? json_text(json, "halving_codes") : NULL);
	core->pmu = core->role ?: cpu_id_is_arm(tables->cpu_id) ? NULL : "cpu";
	return add_parts(tables, core, "", json_object_object_get(json, "parts"))		  ?:
		       add_parts(tables, core, "memory/", json_object_object_get(json, "memory")) ?:
		       add_parts(tables, core, "live/", json_object_object_get(json, "live"));
}

/* The user's constants come earlier in the list, and so win. */
static int add_slots(struct tables *tables, const struct json_object *model)
{
	const struct pmu_list *cores = tables->foreign ? NULL : pmus_cores(&tables->pmus);
	int64_t slots = cores && cores->len ? pmu_capability(cores->at[0], "slots") : 0;

	if (slots <= 0)
		slots = json_number(model, "slots");
	return slots > 0 ? vec_push(&tables->constants, (struct constant){ "slots", slots }) : 0;
}

/* A hybrid model may be sold, or booted, with some of its types of core only. */
static int keep_present_cores(struct tables *tables)
{
	const struct pmu_list *pmus = pmus_cores(&tables->pmus);
	size_t kept = 0;

	if (!pmus)
		return -ENOMEM;
	if (!pmus->len || cpu_id_is_arm(tables->cpu_id))
		return 0;
	vec_for_each(core, &tables->cores)
		if (pmus_find(&tables->pmus, (*core)->pmu))
			tables->cores.at[kept++] = *core;
	tables->cores.len = kept ?: 1;
	if (!kept)
		tables->cores.at[0]->pmu = pmus->at[0]->name;
	for (size_t i = 0; i < pmus->len; i++) {
		if (cores_find(tables, pmus->at[i]->name))
			continue;
		if (add_core(tables, NULL) < 0)
			return -ENOMEM;
		tables->cores.at[tables->cores.len - 1]->pmu = pmus->at[i]->name;
	}
	vec_for_each(core, &tables->cores)
		if (pmus->len > 1)
			(*core)->role = (*core)->pmu;
	return 0;
}

/* A hypervisor may offer fewer, and only the firmware's switch for SMT gives a thread more. */
static void ask_for_counters(struct tables *tables)
{
	uint32_t registers[4];

	if (tables->cores.len == 1 && cpu_id_is_intel(tables->cpu_id) &&
	    kernel_cpuid(CPUID_PERFORMANCE_MONITORING, 0, registers) &&
	    (uint8_t)(registers[0] >> 8))
		tables->cores.at[0]->counters = (uint8_t)(registers[0] >> 8);
}

/* An older kernel lists these events even where a hypervisor hides their counter. */
static bool lacks_perf_metrics(struct tables *tables)
{
	const struct core_type *core = tables->cores.at[0];
	struct pmu_event event;
	uint32_t registers[4];

	if (core->fixed_counters <= SLOTS_COUNTER || !pmus_find(&tables->pmus, core->pmu))
		return false;
	if (pmu_find_event(core->pmu, "topdown-retiring", &event) < 0)
		return true;
	return tables->cores.len == 1 && kernel_cpuid(CPUID_PERFORMANCE_MONITORING, 0, registers) &&
	       (registers[3] & FIXED_COUNT_MASK) <= SLOTS_COUNTER &&
	       !(registers[2] >> SLOTS_COUNTER & 1);
}

/* A hypervisor does not let a thread count its sibling. */
static bool lacks_any_thread(struct tables *tables)
{
	const struct pmu *pmu =
		cpu_id_is_intel(tables->cpu_id) ? pmus_find(&tables->pmus, "cpu") : NULL;

	return pmu && pmu_set_term(pmu, "any", 1, &(struct perf_event_attr){ 0 }, NULL) < 0;
}

static int add_model(struct tables *tables, const struct json_object *model)
{
	struct json_object *cores = json_object_object_get(model, "cores");
	int status = cores ? 0 : add_core(tables, model);

	json_for_each(core, cores)
		status = status ?: add_core(tables, core);
	if (status == 0 && !tables->foreign) {
		status = keep_present_cores(tables);
		ask_for_counters(tables);
		tables->options.no_perf_metrics |= lacks_perf_metrics(tables);
		tables->options.no_any_thread |= tables->smt && lacks_any_thread(tables);
	}
	return status ?: add_slots(tables, model);
}

int cores_describe(struct tables *tables, struct tacho_error *err)
{
	auto_release(json_object_put) struct json_object *models =
		json_tokener_parse(model_file("metrics/cpus.json"));

	tables->models.format = FORMAT_BUILT_IN;
	/* The last model covers every CPU. */
	json_for_each(model, models)
		if (covers(model, tables->cpu_id))
			return add_model(tables, model) < 0 ? error_no_memory(err) : 0;
	return error_no_memory(err);
}

const struct core_type *cores_find(const struct tables *tables, const char *name)
{
	vec_for_each(core, &tables->cores) {
		const char *pmu = (*core)->pmu, *role = (*core)->role;

		if (!name || (pmu && text_equal(name, pmu)) || (role && text_equal(name, role)))
			return *core;
		if (!pmu && fnmatch("armv[89]_*", name, 0) == 0)
			return *core;
	}
	return name && text_equal(name, "cpu") ? tables->cores.at[0] : NULL;
}
