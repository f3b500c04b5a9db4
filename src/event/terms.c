#include "event/terms.h"

#include "base/error.h"
#include "base/nearest.h"
#include "event/generic.h"

struct term {
	const char *name;
	const char *value; /* NULL if it stands alone */
};

struct terms VEC_OF(struct term);

bool terms_parse_raw(const char *name, __u64 *config)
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
	nearest_remedy(&nearest, "", EVENT_SEE_LIST, err);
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
	if (event->missing_pmu)
		return 0;
	if (!term->value && terms_parse_raw(term->name, &event->attr.config))
		return 0;
	if (term->value && text_to_u64(term->value, &value) < 0)
		return error_set(err, EINVAL, "the term '%s' needs a number, not '%s'", term->name,
				 term->value);
	if (word) {
		*word = value;
		return 0;
	}
	if (text_equal(term->name, "period") || text_equal(term->name, "freq")) {
		event->attr.freq = text_equal(term->name, "freq");
		event->attr.sample_period = value;
		return 0;
	}
	if (!event->pmu)
		return error_set(err, ENOENT, "the term '%s' needs a PMU, as in cpu/%s=1/",
				 term->name, term->name);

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
		if (base || term->value || !event->pmu)
			continue;
		if (pmu_find_event(event->pmu->name, term->name, &named) == 0) {
			status = set_named_event(list, event, &named, terms, err);
			base = term;
		} else if (event->pmu->core && generic_event_find(term->name, &generic) &&
			   generic_event_is_hardware(&generic)) {
			event_set_generic(event, generic.type, generic.config);
			base = term;
		}
	}

	struct event before = *event;

	vec_for_each(term, terms)
		if (status == 0 && term != base)
			status = set_term(list, event, term, err);
	if (status == 0 && event_is_generic(event) && before.attr.config != event->attr.config)
		return error_set(err, EINVAL, "terms cannot change a generic event; give its code");
	return status;
}

int terms_apply(struct event_list *list, struct event *event, const char *text,
		struct tacho_error *err)
{
	auto_vec struct terms terms = { 0 };
	int status = split_terms(&list->arena, text, &terms, err);

	return status < 0 ? status : set_terms(list, event, &terms, err);
}
