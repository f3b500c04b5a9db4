/* The models as a source of event names. */
#include "base/error.h"
#include "event/generic.h"
#include "event/model.h"
#include "event/names.h"
#include "host/machine.h"

#define REF_CYCLES "ref-cycles"

struct core_model {
	const char *pmu; /* NULL on a machine without one */
	struct model_events events;
};

struct core_models VEC_OF(struct core_model);

static void free_models(void *state)
{
	struct core_models *models = state;

	vec_for_each(model, models)
		vec_free(&model->events);
	vec_free(models);
	free(models);
}

static struct core_models *load_models(struct event_list *list)
{
	const struct pmu_list *cores = pmus_cores(&list->pmus);
	struct core_models *models = cores ? calloc(1, sizeof(*models)) : NULL;
	struct cpu_identity cpu = machine_cpu();

	for (size_t i = 0; models && i < max_of(cores->len, (size_t)1); i++) {
		struct core_model *model = vec_extend(models, 1);

		if (model && cores->len)
			model->pmu = cores->at[i]->name;
		if (!model || model_load_events(list->cpu_id ?: cpu.id, model->pmu ?: "cpu",
						&list->arena, &model->events) < 0)
			free_models(take_pointer(models));
	}
	return models;
}

/* NULL if the core has no such event. */
static const char *terms_of(const struct core_model *model, const struct model_event *event)
{
	struct pmu_event listed;

	if (!event->sysfs)
		return event->terms ?: event->generic;
	return model->pmu && pmu_find_event(model->pmu, event->sysfs, &listed) == 0 ? event->sysfs :
										      NULL;
}

static int visit_event(const struct core_model *model, const struct model_event *event,
		       const struct event_visitor *visitor, struct tacho_error *err)
{
	struct event_definition definition = { .name = event->name,
					       .pmu = model->pmu,
					       .terms = terms_of(model, event),
					       .description = event->about,
					       .topic = "portable" };

	/* The kernel's own event stands unless the model has a better one. */
	if (text_equal(event->name, REF_CYCLES) && (event->generic || !definition.terms))
		return 0;
	return visitor->visit(visitor->context, &definition, err);
}

/* Visits @name, or every event if that is NULL. */
static int visit_events(struct event_list *list, void **state, const char *name,
			const struct event_visitor *visitor, struct tacho_error *err)
{
	const struct core_models *models = *state = *state ?: load_models(list);
	int status = 0;

	if (!models)
		return error_no_memory(err);
	vec_for_each(model, models)
		vec_for_each(event, &model->events)
			if (status >= 0 && (!name || strcasecmp(event->name, name) == 0))
				status = visit_event(model, event, visitor, err);
	return status;
}

static int find_name(struct event_list *list, void **state, const char *name,
		     const struct event_visitor *visitor, struct tacho_error *err)
{
	struct generic_event generic;

	/* Everyday names are not worth loading a model for. "l1d-misses" only looks like one. */
	if (generic_event_find(name, &generic) && !text_equal(generic.name, REF_CYCLES) &&
	    (generic.type != PERF_TYPE_HW_CACHE || strcasecmp(name, generic.name) == 0))
		return 0;
	return visit_events(list, state, name, visitor, err);
}

static int list_names(struct event_list *list, void **state, const struct event_visitor *visitor,
		      struct tacho_error *err)
{
	return visit_events(list, state, NULL, visitor, err);
}

const struct event_source model_source = { find_name, list_names, free_models, .overrides = true };
