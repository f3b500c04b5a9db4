/* An event's name, as perf, Linux's formulas or Intel's write it. */
#include <strings.h>

#include "base/error.h"
#include "event/generic.h"
#include "event/tables/encoding.h"
#include "event/terms.h"

#define SPELLING_SIZE 256

/* Older kernels have no terms for the bits of Intel's config from here on. */
#define FIRST_NEW_BIT 36

struct lookup {
	struct tables *tables;
	struct shelf *first;
	const struct core_type *core;
	struct encoding encoding;
	struct tacho_error *err;
};

/* 1 if @shelf has the event in @parts, which @l's encoding then holds. */
static int find_on(struct lookup *l, struct shelf *shelf, unsigned int parts, const char *name)
{
	int status = shelf ? shelf_read(shelf, parts, l->err) : 0;
	const struct record *record = shelf ? shelf_find(shelf, name, false, l->core->role) : NULL;

	if (status < 0 || !record || !record_has_encoding(record))
		return status;
	return encoding_from_record(&l->encoding, l->tables, record, l->core, l->err) ?: 1;
}

static int find_on_any(struct lookup *l, unsigned int parts, const char *name)
{
	int found = 0;

	vec_for_each(shelf, &l->tables->shelves)
		found = found ?: find_on(l, shelf, parts, name);
	return found;
}

static bool has_uncore_prefix(const char *name)
{
	return strncasecmp(name, "unc_", strlen("unc_")) == 0;
}

/* Uncore files are the largest by far, and on x86 their names start alike or have a dot. */
static int find_in_tables(struct lookup *l, const char *name)
{
	int found = 0;

	if (l->first && l->tables->shelves.at[0].source->overrides)
		l->first = l->tables->shelves.at;
	if (!has_uncore_prefix(name)) {
		found = find_on(l, l->first, PART_CORE, name);
		/* This spares reading a second vendor's files for "slots" and its kind. */
		if (l->first && !l->first->source->overrides)
			found = found ?: find_on(l, built_in_shelf(l->tables), PART_CORE, name);
		found = found ?: find_on_any(l, PART_CORE, name);
		found = found ?: find_on_any(l, PART_MATRIX, name);
		if (found ||
		    (!cpu_id_is_arm(l->tables->cpu_id) && (l->first || !strchr(name, '.'))))
			return found;
	}
	found = find_on(l, l->first, PART_UNCORE, name);
	found = found ?: find_on_any(l, PART_UNCORE, name);
	return found ?: find_on_any(l, PART_EXPERIMENTAL, name);
}

static int find_in_sysfs(struct lookup *l, const char *name)
{
	const struct pmu_list *cores = l->tables->foreign ? NULL : pmus_cores(&l->tables->pmus);
	struct pmu_event named;

	if (!cores || !cores->len ||
	    pmu_find_event(l->core->pmu ?: cores->at[0]->name, name, &named) < 0)
		return 0;
	l->encoding.core = l->core;
	return encoding_set_terms(&l->encoding, named.terms) == 0;
}

/* 1 if @name is known. */
static int find_name(struct lookup *l, const char *name)
{
	struct generic_event generic;
	__u64 code;

	if (terms_parse_raw(name, &code)) {
		l->encoding.core = l->core;
		l->encoding.config[0] = code;
		return 1;
	}
	if (strcasecmp(name, "TSC") == 0) {
		text_copy(l->encoding.pmu, sizeof(l->encoding.pmu), "msr");
		return encoding_set_terms(&l->encoding, "tsc") == 0;
	}

	int found = find_in_tables(l, name) ?: find_in_sysfs(l, name);

	if (!found && generic_event_find(name, &generic))
		return encoding_set_terms(&l->encoding, generic.name) == 0;
	return found;
}

/* perf's modifiers. Only the levels change what is counted. */
static bool apply_modifiers(struct encoding *encoding, const char *letters)
{
	if (letters[strspn(letters, "ukhpPGHDWSeI")])
		return false;
	encoding->user_only |= strchr(letters, 'u') != NULL;
	encoding->kernel_only |= strchr(letters, 'k') != NULL;
	return true;
}

static bool apply_suffix(struct encoding *encoding, const char *suffix)
{
	static const struct {
		const char *start, *term;
		int shift;
	} numbered[] = {
		{ "c", "cmask" },
		{ "e", "edge" },
		{ "i", "inv" },
		{ "eq", "eq" },
		{ "u", "umask" },
		{ "ocr_msr_val=", "offcore_rsp" },
		{ "opc=", "filter_opc" },
		{ "tid=", "filter_tid" },
		{ "filter1=", "config1", 32 },
	};
	uint64_t value;

	for (size_t i = 0; i < ARRAY_SIZE(numbered); i++) {
		const char *digits = text_after(suffix, numbered[i].start),
			   *term = numbered[i].term;

		if (!digits || text_to_u64(digits, &value) < 0)
			continue;
		/* A server's uncore has another name for it. */
		if (text_equal(term, "cmask") && !encoding->core &&
		    !text_equal(encoding->pmu, "uncore_arb"))
			term = "thresh";
		return encoding_set(encoding, term, value << numbered[i].shift) == 0;
	}
	if (strcasecmp(suffix, "SUP") == 0)
		return apply_modifiers(encoding, "k");
	if (strcasecmp(suffix, "USER") == 0)
		return apply_modifiers(encoding, "u");
	return text_equal(suffix, "perf_metrics") || apply_modifiers(encoding, suffix);
}

/* "NAME:c1:e1" or "NAME:u". */
static int find_with_suffixes(struct lookup *l, char *text)
{
	int found = find_name(l, strsep(&text, ":"));

	while (found > 0 && text)
		found = apply_suffix(&l->encoding, strsep(&text, ":"));
	return found;
}

/* Whether @text starts with a vendor's name for an event, and not a PMU's or one from sysfs. */
static bool is_vendor_name(const char *text)
{
	return memchr(text, '.', strcspn(text, ",")) || has_uncore_prefix(text);
}

/* "PMU/NAME,TERMS/MODIFIERS" and "NAME/TERMS/". */
static int find_with_terms(struct lookup *l, char *text)
{
	const char *head = strsep(&text, "/");
	char *terms = strsep(&text, "/");
	const struct core_type *core = cores_find(l->tables, head);
	bool named = !memchr(terms, '=', strcspn(terms, ","));
	int found = 1;

	if (!text)
		return 0;
	if (core && !text_equal(head, "cpu"))
		l->core = core;
	if (named && (core || is_vendor_name(terms)))
		found = find_name(l, strsep(&terms, ","));
	else if (is_vendor_name(head))
		found = find_name(l, head);
	else if (core)
		l->encoding.core = l->core;
	else
		text_copy(l->encoding.pmu, sizeof(l->encoding.pmu), head);
	if (found <= 0)
		return found;
	return encoding_set_terms(&l->encoding, terms ?: "") == 0 &&
	       apply_modifiers(&l->encoding, text + (*text == ':'));
}

int events_find(struct tables *tables, struct shelf *first, const char *spelling,
		const struct core_type *core, const struct table_event **event,
		struct tacho_error *err)
{
	struct lookup l = { tables, first, core ?: tables->cores.at[0], encoding_start(tables),
			    err };
	char text[SPELLING_SIZE], name[SPELLING_SIZE];
	int found = 0;

	text_copy(name, sizeof(name), spelling);
	/* Linux's formulas keep the slash for division. */
	for (char *at = name; (at = strchr(at, '@'));)
		*at = '/';
	text_copy(text, sizeof(text), name);
	if (strlen(spelling) < sizeof(text))
		found = strchr(text, '/') ? find_with_terms(&l, text) :
					    find_with_suffixes(&l, text);
	if (found <= 0)
		return found ?: error_set(err, ENOENT, "no table has the event %s", name);
	*event = encoding_finish(tables, &l.encoding, name);
	return *event ? 0 : error_no_memory(err);
}

int tables_find_event(struct tables *tables, const char *spelling, const struct core_type *core,
		      const struct table_event **event, struct tacho_error *err)
{
	return events_find(tables, NULL, spelling, core, event, err);
}

/* Without any core PMU, opening the event has the better explanation. */
const char *events_why_absent(struct tables *tables, const struct table_event *event)
{
	auto_vec struct pmu_list pmus = { 0 };
	auto_event_list struct event_list list = { 0 };
	struct tacho_error why;

	if (event_is_hidden(tables, event))
		return "this machine's hypervisor or kernel does not offer the slots counter";
	if (tables->foreign || !event->pmu ||
	    (event->core && !event->extra && !(event->config >> FIRST_NEW_BIT)))
		return NULL;
	pmus_match(&tables->pmus, event->pmu, &pmus);
	if (!pmus.len && event->core)
		return NULL;
	if (!pmus.len)
		return arena_printf(&tables->arena, "this machine has no PMU called %s",
				    event->pmu);

	struct event trial = event_of_type(pmus.at[0]->type, 0);

	trial.pmu = pmus.at[0];
	if (terms_apply(&list, &trial, event->terms, &why) == 0)
		return NULL;
	return arena_string(&tables->arena, why.message);
}
