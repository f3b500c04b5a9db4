#include "event/encode.h"

#include "base/error.h"
#include "base/nearest.h"
#include "event/generic.h"
#include "event/names.h"
#include "event/terms.h"

#define CORE_PMU "cpu"

struct encoding {
	struct event_list *list;
	struct events *found;
	const struct pmu *only; /* the PMU that the user named, if any */
};

/* An event of @pmu, which may be NULL, before its config is known. */
static struct event event_of(struct event_list *list, const struct pmu *pmu)
{
	const struct pmu_list *cores = pmu && pmu->core ? pmus_cores(&list->pmus) : NULL;
	struct event event = event_of_type(pmu ? pmu->type : PERF_TYPE_RAW, 0);

	event.pmu = pmu;
	event.some_cores = cores && cores->len > 1;
	return event;
}

static int add_event(struct events *found, struct event event, struct tacho_error *err)
{
	if (event_is_clock(&event)) {
		event.scale = 1e-6;
		event.unit = "msec";
	} else if (event.attr.type == EVENT_TYPE_TIME) {
		event.unit = "ns";
	}
	return vec_push(found, event) < 0 ? error_no_memory(err) : 0;
}

/* Stands in for an event whose PMU is missing, so that opening it can say so. */
static int add_missing(struct event_list *list, const char *pmu, const char *terms,
		       struct events *found, struct tacho_error *err)
{
	struct event event = event_of(list, NULL);

	event.missing_pmu = arena_string(&list->arena, pmu);
	if (!event.missing_pmu)
		return error_no_memory(err);

	int status = terms_apply(list, &event, terms, err);

	return status < 0 ? status : add_event(found, event, err);
}

/* NULL means every core PMU. So does "cpu" where the only one has another name, as on Arm. */
static int match_pmus(struct event_list *list, const char *name, struct pmu_list *pmus)
{
	if (name && !text_equal(name, CORE_PMU))
		return pmus_match(&list->pmus, name, pmus);

	const struct pmu_list *cores = pmus_cores(&list->pmus);

	if (!cores)
		return -ENOMEM;
	vec_for_each(core, cores)
		if ((!name || cores->len == 1) && vec_push(pmus, *core) < 0)
			return -ENOMEM;
	return 0;
}

static int add_defined(struct event_list *list, const struct pmu *pmu,
		       const struct event_definition *definition, struct events *found,
		       struct tacho_error *err)
{
	struct event event = event_of(list, pmu);
	int status = terms_apply(list, &event, definition->terms ?: "", err);

	event.no_code = !definition->terms;
	if (status < 0)
		return status;
	if (definition->scale != 0)
		event.scale = definition->scale;
	if (definition->unit && !(event.unit = arena_string(&list->arena, definition->unit)))
		return error_no_memory(err);
	return add_event(found, event, err);
}

static int add_definition(void *context, const struct event_definition *definition,
			  struct tacho_error *err)
{
	const struct encoding *e = context;
	auto_vec struct pmu_list pmus = { 0 };
	int status = match_pmus(e->list, definition->pmu, &pmus) < 0 ? error_no_memory(err) : 0;

	if (status == 0 && !pmus.len && !e->only)
		return add_missing(e->list, definition->pmu ?: CORE_PMU, "", e->found, err);
	vec_for_each(pmu, &pmus)
		if (status == 0 && (!e->only || *pmu == e->only))
			status = add_defined(e->list, *pmu, definition, e->found, err);
	if (status < 0)
		error_context(err, "%s", definition->name);
	return status;
}

/* 1 if a source knows @name, on the PMU @only if that is not NULL. */
static int add_from_sources(struct event_list *list, bool overrides, const char *name,
			    const struct pmu *only, struct events *found, struct tacho_error *err)
{
	struct encoding encoding = { list, found, only };
	size_t before = found->len;
	int status = names_find(list, overrides, name,
				&(struct event_visitor){ add_definition, &encoding }, err);

	return status < 0 ? status : found->len > before;
}

/* For each core PMU; without any, once, so that opening it can say what is missing. */
static int add_core_events(struct event_list *list, uint32_t type, uint64_t config,
			   struct events *found, struct tacho_error *err)
{
	const struct pmu_list *cores = pmus_cores(&list->pmus);
	int status = 0;

	if (!cores)
		return error_no_memory(err);
	for (size_t i = 0; status == 0 && i < max_of(cores->len, (size_t)1); i++) {
		struct event event = event_of(list, cores->len ? cores->at[i] : NULL);

		if (type == PERF_TYPE_RAW && event.some_cores)
			event.attr.config = config;
		else
			event_set_generic(&event, type, config);
		status = add_event(found, event, err);
	}
	return status < 0 ? status : 1;
}

static int add_from_sysfs(struct event_list *list, const char *name, struct events *found,
			  struct tacho_error *err)
{
	const struct names *pmus = pmus_names(&list->pmus);
	struct event_definition definition = { .terms = name };
	size_t before = found->len;
	struct pmu_event named;
	int status = 0;

	if (!pmus)
		return error_no_memory(err);
	vec_for_each(pmu_name, pmus) {
		if (status < 0 || pmu_find_event(*pmu_name, name, &named) < 0)
			continue;

		const struct pmu *pmu = pmus_find(&list->pmus, *pmu_name);

		/* One name in unlike units, as "cycles" in an Arm core and its cache, is no sum. */
		if (pmu && (found->len == before || found->at[before].pmu->core == pmu->core))
			status = add_defined(list, pmu, &definition, found, err);
	}
	return status < 0 ? status : found->len > before;
}

int encode_known(struct event_list *list, const char *name, struct events *found,
		 struct tacho_error *err)
{
	struct generic_event generic;
	bool is_generic = generic_event_find(name, &generic);
	__u64 code;

	if (terms_parse_raw(name, &code))
		return add_core_events(list, PERF_TYPE_RAW, code, found, err);
	if (is_generic && !generic_event_is_hardware(&generic))
		return add_event(found, event_of_type(generic.type, generic.config), err) ?: 1;

	int status = add_from_sources(list, true, name, NULL, found, err);

	if (status == 0 && is_generic)
		status = add_core_events(list, generic.type, generic.config, found, err);
	if (status == 0)
		status = add_from_sysfs(list, name, found, err);
	return status ?: add_from_sources(list, false, name, NULL, found, err);
}

static int offer_name(void *nearest, const struct event_definition *definition,
		      struct tacho_error *err)
{
	nearest_offer(nearest, definition->name);
	return 0;
}

int encode_name(struct event_list *list, const char *name, struct events *found,
		struct tacho_error *err)
{
	struct nearest nearest = { .typed = name };
	int status = encode_known(list, name, found, err);

	if (status != 0)
		return min_of(status, 0);
	names_list(list, &(struct event_visitor){ offer_name, &nearest }, NULL);
	error_describe(err, ENOENT, "unknown event '%s'", name);
	nearest_remedy(&nearest, "",
		       strchr(name, '.') ?
			       "'tacho tables' shows whether the vendor's names are installed" :
			       EVENT_SEE_LIST,
		       err);
	return -ENOENT;
}

static int unknown_pmu(struct event_list *list, const char *name, struct tacho_error *err)
{
	const struct names *names = pmus_names(&list->pmus);
	struct nearest nearest = { .typed = name };

	if (!names)
		return error_no_memory(err);
	vec_for_each(known, names)
		nearest_offer(&nearest, *known);
	error_describe(err, ENOENT, "this machine has no PMU called '%s'", name);
	if (text_equal(name, CORE_PMU) && list->pmus.cores.len > 1)
		error_remedy(err, "its types of core have different codes, so name one: %s or %s",
			     list->pmus.cores.at[0]->name, list->pmus.cores.at[1]->name);
	else
		nearest_remedy(&nearest, "", EVENT_SEE_LIST, err);
	return -ENOENT;
}

static int change_events(struct event_list *list, struct events *found, size_t first,
			 const char *terms, struct tacho_error *err)
{
	int status = 0;

	for (size_t i = first; status == 0 && i < found->len; i++)
		status = terms_apply(list, &found->at[i], terms, err);
	return status;
}

/* The first term may be a source's name, as in "cpu/UOPS_ISSUED.ANY,cmask=1/". */
static int add_with_terms(struct event_list *list, const struct pmu *pmu, const char *terms,
			  struct events *found, struct tacho_error *err)
{
	size_t length = strcspn(terms, ","), before = found->len;
	const char *first = arena_copy(&list->arena, terms, length);

	if (!first)
		return error_no_memory(err);

	int status =
		add_defined(list, pmu, &(struct event_definition){ .terms = terms }, found, err);

	if (status != -ENOENT)
		return status;

	int known = add_from_sources(list, true, first, pmu, found, NULL) ?:
			    add_from_sources(list, false, first, pmu, found, NULL);

	return known > 0 ? change_events(list, found, before, terms + length, err) : status;
}

int encode_terms(struct event_list *list, const char *name, const char *terms, struct events *found,
		 struct tacho_error *err)
{
	auto_vec struct pmu_list pmus = { 0 };
	size_t before = found->len;
	int status = match_pmus(list, name, &pmus) < 0 ? error_no_memory(err) : 0;

	vec_for_each(pmu, &pmus)
		if (status == 0)
			status = add_with_terms(list, *pmu, terms, found, err);
	if (status < 0 || pmus.len)
		return status;
	if (text_equal(name, CORE_PMU) && !list->pmus.cores.len)
		return add_missing(list, name, terms, found, err);
	status = encode_known(list, name, found, err);
	if (status == 0)
		return unknown_pmu(list, name, err);
	return status < 0 ? status : change_events(list, found, before, terms, err);
}
