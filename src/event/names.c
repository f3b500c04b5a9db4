#include "event/names.h"

#include "base/error.h"
#include "event/generic.h"

static const struct event_source *const sources[EVENT_SOURCES_LIMIT + 1] = {
	&model_source,
	&tables_source,
	NULL,
};

struct counted_visitor {
	const struct event_visitor *inner;
	bool visited;
};

static int visit_counted(void *context, const struct event_definition *definition,
			 struct tacho_error *err)
{
	struct counted_visitor *counted = context;

	counted->visited = true;
	return counted->inner->visit(counted->inner->context, definition, err);
}

int names_find(struct event_list *list, bool overrides, const char *name,
	       const struct event_visitor *visitor, struct tacho_error *err)
{
	struct counted_visitor counted = { visitor };
	struct event_visitor outer = { visit_counted, &counted };
	int status = 0;

	for (size_t i = 0; status >= 0 && !counted.visited && sources[i]; i++)
		if (sources[i]->overrides == overrides)
			status = sources[i]->find(list, &list->source_states[i], name, &outer, err);
	return status < 0 ? status : counted.visited;
}

static const char *generic_topic(uint32_t type)
{
	switch (type) {
	case PERF_TYPE_HARDWARE:
		return "hardware";
	case PERF_TYPE_HW_CACHE:
		return "cache";
	default:
		return "software";
	}
}

static int list_generic(const struct event_visitor *visitor, struct tacho_error *err)
{
	struct generic_event generic;
	int status = 0;

	for (size_t i = 0; status >= 0 && generic_event_at(i, &generic); i++) {
		struct event_definition definition = { .name = generic.name,
						       .description = generic.description,
						       .topic = generic_topic(generic.type) };

		status = visitor->visit(visitor->context, &definition, err);
	}
	return status;
}

static int list_pmu(struct event_list *list, const char *pmu, const struct event_visitor *visitor,
		    struct tacho_error *err)
{
	auto_vec struct names names = { 0 };
	struct pmu_event named;
	int status = 0;

	if (pmu_list_events(pmu, &list->arena, &names) < 0)
		return error_no_memory(err);
	vec_for_each(name, &names) {
		if (status < 0 || pmu_find_event(pmu, *name, &named) < 0)
			continue;

		struct event_definition definition = { .name = *name,
						       .pmu = pmu,
						       .terms = named.terms,
						       .scale = named.scale,
						       .unit = *named.unit ? named.unit : NULL,
						       .topic = "pmu" };

		status = visitor->visit(visitor->context, &definition, err);
	}
	return status;
}

int names_list(struct event_list *list, const struct event_visitor *visitor,
	       struct tacho_error *err)
{
	const struct names *pmus = pmus_names(&list->pmus);
	int status = pmus ? list_generic(visitor, err) : error_no_memory(err);

	for (size_t i = 0; status >= 0 && sources[i]; i++)
		status = sources[i]->list(list, &list->source_states[i], visitor, err);
	for (size_t i = 0; status >= 0 && i < pmus->len; i++)
		status = list_pmu(list, pmus->at[i], visitor, err);
	return status;
}

void names_free(struct event_list *list)
{
	for (size_t i = 0; sources[i]; i++) {
		if (list->source_states[i] && sources[i]->free)
			sources[i]->free(list->source_states[i]);
		list->source_states[i] = NULL;
	}
}
