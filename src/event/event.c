/* The grammar of event lists: commas, groups and modifiers. */
#include "event/event.h"

#include "base/error.h"
#include "event/drivers.h"
#include "event/encode.h"
#include "event/names.h"
#include "event/probes.h"

#define BLANKS " \t\r\n"
#define EVENTS_LIMIT 65536
#define MOST_PRECISE 3

struct parser {
	struct event_list *list;
	const char *text;
	const char *at;
	struct tacho_error *err;
};

static int syntax_error(const struct parser *p, const char *expected)
{
	int status = *p->at ? error_set(p->err, EINVAL, "expected %s at '%s' in the events '%s'",
					expected, p->at, p->text) :
			      error_set(p->err, EINVAL, "expected %s at the end of the events '%s'",
					expected, p->text);

	error_remedy(p->err, "events look like cycles:u,{branches,branch-misses},cpu/event=0xc0/");
	return status;
}

static bool take_character(struct parser *p, char character)
{
	const char *next = p->at + strspn(p->at, BLANKS);

	if (*next != character)
		return false;
	p->at = next + 1;
	return true;
}

/* A copy of the text before any of @ends. NULL when out of memory. */
static char *take_until(struct parser *p, const char *ends)
{
	size_t length = strcspn(p->at, ends);

	p->at += length;
	return arena_copy(&p->list->arena, p->at - length, length);
}

/* The levels that an event and its group name add up: "{cycles:u}:k" counts both. */
static void choose_levels(struct event *event, const char *letters)
{
	struct perf_event_attr *attr = &event->attr;

	if (!event->levels_chosen)
		attr->exclude_user = attr->exclude_kernel = attr->exclude_hv = 1;
	event->levels_chosen = true;
	attr->exclude_user &= !strchr(letters, 'u');
	attr->exclude_kernel &= !strchr(letters, 'k');
	attr->exclude_hv &= !strchr(letters, 'h');
}

static int apply_modifiers(struct event *event, const char *letters, struct tacho_error *err)
{
	struct perf_event_attr *attr = &event->attr;
	unsigned int precise = attr->precise_ip;

	for (const char *letter = letters; *letter; letter++)
		precise += *letter == 'p';
	if (precise > MOST_PRECISE)
		return error_set(err, EINVAL, "'%s' asks for more precision than :ppp",
				 event->name);
	event->most_precise |= strchr(letters, 'P') != NULL;
	attr->precise_ip = event->most_precise ? MOST_PRECISE : precise;
	if (strpbrk(letters, "ukh"))
		choose_levels(event, letters);
	if (strpbrk(letters, "GH")) {
		attr->exclude_guest = !strchr(letters, 'G');
		attr->exclude_host = !strchr(letters, 'H');
	}
	attr->exclude_idle |= strchr(letters, 'I') != NULL;
	event->weak |= strchr(letters, 'W') != NULL;
	attr->sample_type |= strchr(letters, 'S') ? PERF_SAMPLE_READ : 0;
	attr->pinned |= strchr(letters, 'D') != NULL;
	attr->exclusive |= strchr(letters, 'e') != NULL;
	return 0;
}

static int unknown_modifier(const struct parser *p, const char *letters)
{
	error_describe(p->err, EINVAL, "unknown modifier '%s' in the events '%s'", letters,
		       p->text);
	error_remedy(p->err, "the modifiers are the letters " EVENT_MODIFIERS
			     "; :u counts user space alone, :k the kernel");
	return -EINVAL;
}

/* Reads the modifiers, if any, of the events from @first on. */
static int parse_modifiers(struct parser *p, struct events *events, size_t first)
{
	const char *letters = take_until(p, ",{}" BLANKS);
	int status = 0;

	if (!letters)
		return error_no_memory(p->err);
	letters += *letters == ':';
	if (letters[strspn(letters, EVENT_MODIFIERS ":")])
		return unknown_modifier(p, letters);
	for (size_t i = first; status == 0 && i < events->len; i++)
		status = apply_modifiers(&events->at[i], letters, p->err);
	return status;
}

/* A name, which may have colons of its own, without the modifiers after it. */
static char *take_name(struct parser *p, const char *ends)
{
	const char *start = p->at;
	char *name = take_until(p, ends), *colon;

	while (name && (colon = strrchr(name, ':')) &&
	       !colon[1 + strspn(colon + 1, EVENT_MODIFIERS)]) {
		*colon = '\0';
		p->at = start + (colon - name);
	}
	return name;
}

/* A colon is a vendor's suffix, a mistyped modifier, or the middle of a tracepoint. */
static int encode_with_colon(struct parser *p, const char *name, struct events *found)
{
	const char *colon = strchr(name, ':');
	const char *head = arena_copy(&p->list->arena, name, (size_t)(colon - name));
	int status = head ? encode_known(p->list, name, found, p->err) : error_no_memory(p->err);

	if (status == 0)
		status = encode_tracepoints(p->list, name, found, p->err);
	if (status < 0 && head && encode_known(p->list, head, found, NULL) > 0)
		return unknown_modifier(p, colon + 1);
	return min_of(status, 0);
}

static int parse_name(struct parser *p, struct events *found)
{
	const char *breakpoint = text_after(p->at, "mem:");

	p->at = breakpoint ?: p->at;

	const char *name = take_name(p, breakpoint ? ",{}" BLANKS : ",{}/" BLANKS);

	if (!name)
		return error_no_memory(p->err);
	if (breakpoint)
		return encode_breakpoint(name, found, p->err);
	if (!*name)
		return syntax_error(p, "an event");
	if (strchr(name, ':'))
		return encode_with_colon(p, name, found);
	if (!take_character(p, '/'))
		return encode_name(p->list, name, found, p->err);

	const char *terms = take_until(p, "/");

	if (!terms)
		return error_no_memory(p->err);
	if (!take_character(p, '/'))
		return syntax_error(p, "a closing '/'");
	return encode_terms(p->list, name, terms, found, p->err);
}

static int parse_event(struct parser *p, struct events *members)
{
	const char *start = p->at += strspn(p->at, BLANKS);
	size_t first = members->len;
	int status = parse_name(p, members);

	if (status < 0)
		return status;
	/* A wildcard or a family of PMUs makes thousands out of a few bytes. */
	if (p->list->events.len + members->len > EVENTS_LIMIT)
		return error_set(p->err, E2BIG, "the list has more than %d events", EVENTS_LIMIT);

	size_t length = (size_t)(p->at - start) + strcspn(p->at, ",{}" BLANKS);
	const char *spelling = arena_copy(&p->list->arena, start, length);

	if (!spelling)
		return error_no_memory(p->err);
	for (size_t i = first; i < members->len; i++) {
		struct event *event = &members->at[i];

		/* Each match of a wildcard is counted by itself. */
		p->list->requests += i > first && event->attr.type == PERF_TYPE_TRACEPOINT;
		event->name = event->name ?: spelling;
		event->request = p->list->requests;
	}
	p->list->requests++;
	return parse_modifiers(p, members, first);
}

/* The PMU whose group @event must be in: a type of core, or a unit outside the cores. */
static const struct pmu *home_of(const struct event *event)
{
	return event->some_cores || (event->pmu && event->pmu->shared) ? event->pmu : NULL;
}

/* Adds the members whose home is @home as one group. */
static int add_group(struct event_list *list, const struct events *members, const struct pmu *home)
{
	size_t leader = list->events.len;

	vec_for_each(member, members) {
		struct event event = *member;

		/*
		 * Any other event runs only while its group does, so each type of core needs one.
		 */
		if (home && home->core && !home_of(&event)) {
			event.pmu = home;
			event.some_cores = true;
		}
		if (home_of(&event) != home)
			continue;
		/* The kernel takes these from the leader alone. */
		if (list->events.len > leader)
			event.attr.pinned = event.attr.exclusive = 0;
		if (members->len > 1)
			driver_suit_group(&event);
		event.leader = leader;
		if (vec_push(&list->events, event) < 0)
			return -ENOMEM;
	}
	return 0;
}

static bool is_first_of_its_home(const struct events *members, const struct event *event)
{
	const struct event *first = members->at;

	while (home_of(first) != home_of(event))
		first++;
	return first == event;
}

/* A group cannot span PMUs, so braces give one for each that their events need. */
static int add_groups(struct event_list *list, const struct events *members)
{
	bool hybrid = false;

	vec_for_each(member, members)
		hybrid |= member->some_cores;
	vec_for_each(member, members)
		if ((home_of(member) || !hybrid) && is_first_of_its_home(members, member) &&
		    add_group(list, members, home_of(member)) < 0)
			return -ENOMEM;
	return 0;
}

static int parse_group(struct parser *p)
{
	auto_vec struct events members = { 0 };
	int status;

	do
		status = parse_event(p, &members);
	while (status == 0 && take_character(p, ','));
	if (status < 0)
		return status;
	if (!take_character(p, '}'))
		return syntax_error(p, "a closing '}'");
	status = parse_modifiers(p, &members, 0);
	if (status == 0 && add_groups(p->list, &members) < 0)
		return error_no_memory(p->err);
	return status;
}

/* Itself, unless it is a top-down share after slots: perf lets those go without braces. */
static size_t leader_for(const struct events *before, const struct event *event)
{
	size_t last = before->len ? before->at[before->len - 1].leader : 0;

	return before->len && driver_must_join(event, &before->at[last]) ? last : before->len;
}

static int parse_lone_event(struct parser *p)
{
	auto_vec struct events found = { 0 };
	int status = parse_event(p, &found);

	vec_for_each(event, &found) {
		event->leader = leader_for(&p->list->events, event);
		if (status == 0 && vec_push(&p->list->events, *event) < 0)
			return error_no_memory(p->err);
	}
	return status;
}

int event_list_parse(struct event_list *list, const char *text, struct tacho_error *err)
{
	struct parser p = { list, text, text, err };
	size_t events = list->events.len, requests = list->requests;
	int status;

	do
		status = take_character(&p, '{') ? parse_group(&p) : parse_lone_event(&p);
	while (status == 0 && take_character(&p, ','));
	p.at += strspn(p.at, BLANKS);
	if (status == 0 && *p.at)
		status = syntax_error(&p, "a comma");
	if (status < 0) {
		list->events.len = events;
		list->requests = requests;
	}
	return status;
}

void event_list_free(struct event_list *list)
{
	names_free(list);
	vec_free(&list->events);
	pmus_free(&list->pmus);
	arena_free(&list->arena);
	list->requests = 0;
}
