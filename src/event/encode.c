#include "event/encode.h"

#include "base/error.h"
#include "base/nearest.h"
#include "event/generic.h"

#define SEE_LIST "`tacho list` shows the events of this machine"

struct term {
	const char *name;
	const char *value; /* NULL if it stands alone */
};

struct terms VEC_OF(struct term);

/* An event of @pmu, which may be NULL, before its config is known. */
static struct event event_of(struct event_list *list, const struct pmu *pmu)
{
	const struct pmu_list *cores = pmu && pmu->core ? pmus_cores(&list->pmus) : NULL;

	return (struct event){
		.attr = { .size = sizeof(struct perf_event_attr),
			  .type = pmu ? pmu->type : PERF_TYPE_RAW },
		.pmu = pmu,
		.some_cores = cores && cores->len > 1,
		.scale = 1,
	};
}

static void set_generic(struct event *event, const struct generic_event *generic)
{
	event->attr.type = generic->type;
	event->attr.config = generic->config;
	if (event->some_cores)
		event->attr.config |= (uint64_t)event->pmu->type << PERF_PMU_TYPE_SHIFT;
}

static int add_event(struct events *found, struct event event, struct tacho_error *err)
{
	if (event_is_clock(&event)) {
		event.scale = 1e-6;
		event.unit = "msec";
	}
	return vec_push(found, event) < 0 ? error_no_memory(err) : 0;
}

/* "r1a8" or "r0x1a8". */
static bool parse_raw_code(const char *name, __u64 *config)
{
	const char *digits = text_after(name, "r0x") ?: text_after(name, "r");
	size_t length = digits ? strspn(digits, "0123456789abcdefABCDEF") : 0;

	if (length == 0 || length > 16 || digits[length])
		return false;
	*config = strtoull(digits, NULL, 16);
	return true;
}

static void offer_names(struct nearest *nearest, struct event_list *list, const char *pmu,
			int (*list_names)(const char *, struct arena *, struct names *))
{
	auto_vec struct names names = { 0 };

	list_names(pmu, &list->arena, &names);
	vec_for_each(name, &names)
		nearest_offer(nearest, *name);
}

static int unknown_term(struct event_list *list, const struct pmu *pmu, const char *name,
			struct tacho_error *err)
{
	struct nearest nearest = { .typed = name };
	int status =
		error_set(err, ENOENT, "the PMU %s has no event or term '%s'", pmu->name, name);

	offer_names(&nearest, list, pmu->name, pmu_list_terms);
	offer_names(&nearest, list, pmu->name, pmu_list_events);
	nearest_remedy(&nearest, "", SEE_LIST, err);
	return status;
}

static int split_terms(struct arena *arena, const char *text, struct terms *terms,
		       struct tacho_error *err)
{
	char *rest = arena_string(arena, text), *item, *state;

	if (!rest)
		return error_no_memory(err);
	for (; (item = strtok_r(rest, ", \t", &state)); rest = NULL) {
		const char *name = strsep(&item, "=");

		if (vec_push(terms, (struct term){ name, item }) < 0)
			return error_no_memory(err);
	}
	return 0;
}

static int set_term(struct event_list *list, struct event *event, const struct term *term,
		    struct tacho_error *err)
{
	__u64 *word = pmu_config_word(&event->attr, term->name);
	uint64_t value = 1;

	if (text_equal(term->name, "name") && term->value && *term->value) {
		event->name = term->value;
		return 0;
	}
	if (!term->value && parse_raw_code(term->name, &event->attr.config))
		return 0;
	if (term->value && text_to_u64(term->value, &value) < 0)
		return error_set(err, EINVAL, "the term '%s' needs a number, not '%s'", term->name,
				 term->value);
	if (word) {
		*word = value;
		return 0;
	}

	int status = pmu_set_term(event->pmu, term->name, value, &event->attr, err);

	return status == -ENOENT ? unknown_term(list, event->pmu, term->name, err) : status;
}

static bool has_term(const struct terms *terms, const char *name)
{
	vec_for_each(term, terms)
		if (text_equal(term->name, name))
			return true;
	return false;
}

/* The user's own terms, @given, replace the event's: sysfs has "?" for one that must be given. */
static int set_named_event(struct event_list *list, struct event *event,
			   const struct pmu_event *named, const struct terms *given,
			   struct tacho_error *err)
{
	auto_vec struct terms terms = { 0 };
	int status = split_terms(&list->arena, named->terms, &terms, err);

	vec_for_each(term, &terms)
		if (status == 0 && !has_term(given, term->name))
			status = set_term(list, event, term, err);
	event->scale = named->scale;
	if (*named->unit && !(event->unit = arena_string(&list->arena, named->unit)))
		return error_no_memory(err);
	return status;
}

/* The terms that name an event come first, so that the others change it whatever their order. */
static int set_terms(struct event_list *list, struct event *event, const struct terms *terms,
		     struct tacho_error *err)
{
	const struct term *base = NULL;
	struct generic_event generic;
	struct pmu_event named;
	int status = 0;

	vec_for_each(term, terms) {
		if (base || term->value)
			continue;
		if (pmu_find_event(event->pmu->name, term->name, &named) == 0) {
			status = set_named_event(list, event, &named, terms, err);
			base = term;
		} else if (event->pmu->core && generic_event_find(term->name, &generic) &&
			   generic.type != PERF_TYPE_SOFTWARE) {
			set_generic(event, &generic);
			base = term;
		}
	}

	struct perf_event_attr before = event->attr;

	vec_for_each(term, terms)
		if (status == 0 && term != base)
			status = set_term(list, event, term, err);
	if (status == 0 && before.type != event->pmu->type && before.config != event->attr.config)
		return error_set(err, EINVAL, "terms cannot change the generic event '%s'",
				 generic.name);
	return status;
}

static int unknown_pmu(struct event_list *list, const char *name, struct tacho_error *err)
{
	const struct names *names = pmus_names(&list->pmus);
	struct nearest nearest = { .typed = name };

	if (!names)
		return error_no_memory(err);

	int status = error_set(err, ENOENT, "this machine has no PMU called '%s'", name);

	vec_for_each(known, names)
		nearest_offer(&nearest, *known);
	nearest_remedy(&nearest, "", SEE_LIST, err);
	return status;
}

int encode_terms(struct event_list *list, const char *pmu_name, const char *terms,
		 struct events *found, struct tacho_error *err)
{
	const struct pmu *pmu = pmus_find(&list->pmus, pmu_name);
	auto_vec struct terms split = { 0 };

	if (!pmu)
		return unknown_pmu(list, pmu_name, err);

	struct event event = event_of(list, pmu);
	int status = split_terms(&list->arena, terms, &split, err);

	if (status == 0)
		status = set_terms(list, &event, &split, err);
	return status < 0 ? status : add_event(found, event, err);
}

/* For each core PMU; without any, once, so that opening it can say what is missing. */
static int add_core_events(struct event_list *list, const struct generic_event *generic,
			   struct events *found, struct tacho_error *err)
{
	const struct pmu_list *cores = pmus_cores(&list->pmus);
	int status = 0;

	if (!cores)
		return error_no_memory(err);
	for (size_t i = 0; status == 0 && i < max_of(cores->len, (size_t)1); i++) {
		struct event event = event_of(list, cores->len ? cores->at[i] : NULL);

		if (generic->type == PERF_TYPE_RAW && event.some_cores)
			event.attr.config = generic->config;
		else
			set_generic(&event, generic);
		status = add_event(found, event, err);
	}
	return status;
}

static int unknown_event(struct event_list *list, const struct names *pmus, const char *name,
			 struct tacho_error *err)
{
	struct nearest nearest = { .typed = name };
	struct generic_event generic;
	int status = error_set(err, ENOENT, "unknown event '%s'", name);

	for (size_t i = 0; generic_event_at(i, &generic); i++) {
		nearest_offer(&nearest, generic.name);
		if (generic.alias)
			nearest_offer(&nearest, generic.alias);
	}
	vec_for_each(pmu, pmus)
		offer_names(&nearest, list, *pmu, pmu_list_events);
	nearest_remedy(&nearest, "", SEE_LIST, err);
	return status;
}

static int add_named_events(struct event_list *list, const char *name, struct events *found,
			    struct tacho_error *err)
{
	const struct names *pmus = pmus_names(&list->pmus);
	size_t before = found->len;
	struct pmu_event named;
	int status = 0;

	if (!pmus)
		return error_no_memory(err);
	vec_for_each(pmu, pmus)
		if (status == 0 && pmu_find_event(*pmu, name, &named) == 0)
			status = encode_terms(list, *pmu, name, found, err);
	return status == 0 && found->len == before ? unknown_event(list, pmus, name, err) : status;
}

int encode_name(struct event_list *list, const char *name, struct events *found,
		struct tacho_error *err)
{
	struct generic_event generic;
	__u64 code;

	if (parse_raw_code(name, &code))
		generic = (struct generic_event){ .type = PERF_TYPE_RAW, .config = code };
	else if (!generic_event_find(name, &generic))
		return add_named_events(list, name, found, err);
	if (generic.type != PERF_TYPE_SOFTWARE)
		return add_core_events(list, &generic, found, err);

	struct event event = event_of(list, NULL);

	set_generic(&event, &generic);
	return add_event(found, event, err);
}
