/*
 * Terms, their bits in a core's config words, and the events that they add up to.
 *
 * The layout here only gives an event its identity and tells a planner its needs, also for a CPU
 * that is not this one. To open an event its terms are placed again, by the kernel's formats.
 */
#include "event/tables/encoding.h"

#include <inttypes.h>

#define INTEL_CODE_AND_UMASK 0xffff
#define INTEL_ANY_THREAD (UINT64_C(1) << 21)
#define INTEL_FIRST_SLOTS_SHARE 0x80
#define INTEL_LOW_COUNTERS 0xf
#define ARM_CYCLES 0x11

enum vendor {
	INTEL = 1,
	AMD = 2,
	ARM = 4,
};

/* A value fills the set bits of its mask from the lowest up. */
static const struct core_term {
	const char *name;
	uint64_t mask;
	unsigned int vendors;
	enum extra_register extra; /* these are in config1 */
} core_terms[] = {
	{ "event", 0xff, INTEL },
	{ "event", 0xf000000ff, AMD },
	{ "event", 0xffff, ARM },
	{ "umask", 0xff000000ff00, INTEL },
	{ "umask", 0xff00, AMD },
	{ "cmask", 0xff000000, INTEL | AMD },
	{ "edge", UINT64_C(1) << 18, INTEL | AMD },
	{ "pc", UINT64_C(1) << 19, INTEL },
	{ "any", INTEL_ANY_THREAD, INTEL },
	{ "inv", UINT64_C(1) << 23, INTEL | AMD },
	{ "in_tx", UINT64_C(1) << 32, INTEL },
	{ "in_tx_cp", UINT64_C(1) << 33, INTEL },
	{ "eq", UINT64_C(1) << 36, INTEL },
	{ "offcore_rsp", UINT64_MAX, INTEL, EXTRA_OFFCORE },
	{ "ldlat", 0xffff, INTEL, EXTRA_LOAD_LATENCY },
	{ "frontend", 0xffffff, INTEL, EXTRA_FRONTEND },
};

static enum vendor vendor_of(const struct encoding *encoding)
{
	if (cpu_id_is_arm(encoding->cpu_id))
		return ARM;
	return cpu_id_is_intel(encoding->cpu_id) ? INTEL : AMD;
}

static int deposit(uint64_t *word, uint64_t mask, uint64_t value)
{
	*word &= ~mask;
	for (; mask && value; mask &= mask - 1, value >>= 1)
		if (value & 1)
			*word |= mask & -mask;
	return value ? -ERANGE : 0;
}

static uint64_t extract(uint64_t word, uint64_t mask)
{
	uint64_t value = 0;

	for (uint64_t bit = 1; mask; mask &= mask - 1, bit <<= 1)
		if (word & mask & -mask)
			value |= bit;
	return value;
}

static int set_core_term(struct encoding *encoding, const char *name, uint64_t value)
{
	if (text_equal(name, "config") || text_equal(name, "config1")) {
		encoding->config[text_equal(name, "config1")] = value;
		return 0;
	}
	for (const struct core_term *term = core_terms; term < core_terms + ARRAY_SIZE(core_terms);
	     term++) {
		if (!(term->vendors & vendor_of(encoding)) || !text_equal(term->name, name))
			continue;
		if (term->extra)
			encoding->extra = term->extra;
		return deposit(&encoding->config[term->extra != EXTRA_NONE], term->mask, value);
	}
	return -ENOENT;
}

static int set_other_term(struct encoding *encoding, const char *name, uint64_t value, bool bare)
{
	struct encoding_term *term = encoding->terms, *end = term + encoding->term_count;

	if (strlen(name) >= sizeof(term->name))
		return -ERANGE;
	while (term < end && strcmp(term->name, name) < 0)
		term++;
	if (term == end || !text_equal(term->name, name)) {
		if (encoding->term_count == ENCODING_TERMS_LIMIT)
			return -ERANGE;
		memmove(term + 1, term, (end - term) * sizeof(*term));
		encoding->term_count++;
	}
	*term = (struct encoding_term){ .value = value, .bare = bare };
	text_copy(term->name, sizeof(term->name), name);
	return 0;
}

int encoding_set(struct encoding *encoding, const char *name, uint64_t value)
{
	return encoding->core ? set_core_term(encoding, name, value) :
				set_other_term(encoding, name, value, false);
}

int encoding_set_terms(struct encoding *encoding, const char *terms)
{
	auto_free char *copy = strdup(terms);
	char *rest = copy, *value;
	int status = copy ? 0 : -ENOMEM;

	while (status == 0 && (value = strsep(&rest, ","))) {
		const char *name = strsep(&value, "=");
		uint64_t number = 1;

		/* These two do not change what is counted. */
		if (!*name || text_equal(name, "name") || text_equal(name, "period"))
			continue;
		if (value && text_to_u64(value, &number) < 0)
			return -EINVAL;
		status = encoding->core ? set_core_term(encoding, name, number) :
					  set_other_term(encoding, name, number, !value);
	}
	return status;
}

static void print_core_terms(const struct encoding *encoding, FILE *out)
{
	uint64_t rest[2] = { encoding->config[0], encoding->config[1] }, known = 0;
	const struct core_term *term, *end = core_terms + ARRAY_SIZE(core_terms);

	for (term = core_terms; term < end; term++)
		if (term->vendors & vendor_of(encoding) && !term->extra)
			known |= term->mask;
	if (rest[0] & ~known) {
		fprintf(out, ",config=%#" PRIx64, rest[0]);
		rest[0] = known = 0;
	}
	for (term = core_terms; term < end; term++) {
		uint64_t *word = &rest[term->extra != EXTRA_NONE];
		bool always = known && text_equal(term->name, "event");

		if (!(term->vendors & vendor_of(encoding)) || !(always || *word & term->mask) ||
		    (term->extra && term->extra != encoding->extra))
			continue;
		fprintf(out, ",%s=%#" PRIx64, term->name, extract(*word, term->mask));
		*word &= ~term->mask;
	}
	if (rest[1])
		fprintf(out, ",config1=%#" PRIx64, encoding->config[1]);
}

static void print_other_terms(const struct encoding *encoding, FILE *out)
{
	for (size_t i = 0; i < encoding->term_count; i++) {
		const struct encoding_term *term = &encoding->terms[i];

		if (term->bare)
			fprintf(out, ",%s", term->name);
		else if (term->value || text_equal(term->name, "event") ||
			 encoding->term_count == 1)
			fprintf(out, ",%s=%#" PRIx64, term->name, term->value);
	}
}

static const char *format_terms(struct arena *arena, const struct encoding *encoding)
{
	char text[ENCODING_TERMS_LIMIT * (sizeof(struct encoding_term) + 32)] = "";
	FILE *out = fmemopen(text, sizeof(text), "w");

	if (!out)
		return NULL;
	(encoding->core ? print_core_terms : print_other_terms)(encoding, out);
	fclose(out);
	return arena_string(arena, text + (*text == ','));
}

/* Instructions and cycles fit any counter. With event code 0, the mask numbers a fixed one. */
static void place_intel(struct table_event *event)
{
	uint64_t config = event->config & ~INTEL_ANY_THREAD, umask = config >> 8;

	event->any_thread = event->config & INTEL_ANY_THREAD;
	event->halves_counters = event->core->halving_codes[(uint8_t)config];
	if (event->core->low_codes[(uint8_t)config] || event->halves_counters)
		event->counters &= INTEL_LOW_COUNTERS;
	if (config == 0xc0 || config == 0x3c)
		event->fixed_counter = config == 0x3c;
	if ((uint8_t)config || config > INTEL_CODE_AND_UMASK || !umask)
		return;
	event->counters = 0;
	if (umask >= INTEL_FIRST_SLOTS_SHARE)
		event->role = ROLE_SLOTS_SHARE;
	else
		event->fixed_counter = (int)umask - 1;
	if (config == 0x400)
		event->role = ROLE_SLOTS;
}

static void place_on_core(struct table_event *event, const struct encoding *encoding)
{
	unsigned int counters = encoding->core->counters;

	event->config = encoding->config[0];
	event->config1 = encoding->config[1];
	event->counters = counters && counters < 64 ? (UINT64_C(1) << counters) - 1 : UINT64_MAX;
	if (vendor_of(encoding) == INTEL)
		place_intel(event);
	else if (vendor_of(encoding) == ARM && event->config == ARM_CYCLES)
		event->fixed_counter = 0;
}

static const char *format_spec(struct arena *arena, const struct table_event *event)
{
	const char *levels = event->user_only ? "u" : event->kernel_only ? "k" : "";

	if (event->pmu)
		return arena_printf(arena, "%s/%s/%s", event->pmu, event->terms, levels);
	if (event->core)
		return arena_printf(arena, "r%" PRIx64 "%s%s", event->config, *levels ? ":" : "",
				    levels);
	return arena_printf(arena, "%s%s%s", event->terms, *levels ? ":" : "", levels);
}

/* The table's own words for config1 and for the "uncore_" prefix make no difference. */
static int64_t number_of(struct tables *tables, const struct table_event *event)
{
	const char *pmu = event->pmu ?: "";
	const char *meaning =
		arena_printf(&tables->arena, "%s/%s/%" PRIx64 ",%" PRIx64 "/%d%d",
			     text_after(pmu, "uncore_") ?: pmu, event->core ? "" : event->terms,
			     event->config, event->config1, event->user_only, event->kernel_only);

	if (!meaning || vec_reserve(&tables->events, tables->events.len + 1) < 0)
		return -ENOMEM;
	return intern_bytes(&tables->meanings, meaning, strlen(meaning));
}

const struct table_event *encoding_finish(struct tables *tables, const struct encoding *encoding,
					  const char *name)
{
	struct arena *arena = &tables->arena;
	struct table_event *event = arena_alloc(arena, sizeof(*event));

	if (!event)
		return NULL;
	*event = (struct table_event){
		.index = tables->events.len,
		.name = arena_string(arena, name),
		.terms = format_terms(arena, encoding),
		.core = encoding->core,
		.user_only = encoding->user_only && !encoding->kernel_only,
		.kernel_only = encoding->kernel_only && !encoding->user_only,
		.fixed_counter = NO_FIXED_COUNTER,
	};
	if (encoding->core) {
		event->pmu = encoding->core->pmu;
		place_on_core(event, encoding);
	} else if (*encoding->pmu && !(event->pmu = arena_string(arena, encoding->pmu))) {
		return NULL;
	}
	if (!event->name || !event->terms || !(event->spec = format_spec(arena, event)))
		return NULL;
	if (text_equal(event->spec, "msr/tsc/"))
		event->role = ROLE_TSC;

	int64_t index = number_of(tables, event);

	if (index < 0)
		return NULL;
	if ((size_t)index == tables->events.len)
		tables->events.at[tables->events.len++] = event;
	/* Each spelling may know of a limit that another does not. */
	event = tables->events.at[index];
	if (event->fixed_counter == NO_FIXED_COUNTER)
		event->counters &= encoding->counters;
	event->extra = encoding->extra ?: event->extra;
	event->alone |= encoding->alone;
	event->precise |= encoding->precise;
	return event;
}
