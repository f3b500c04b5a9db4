/* What an event means to its PMU, while it is put together from a record and a spelling. */
#pragma once

#include "event/tables/handle.h"

#define ENCODING_TERMS_LIMIT 16

struct encoding_term {
	char name[64];
	uint64_t value;
	bool bare; /* a name that only sysfs can explain, as in "msr/tsc/" */
};

struct encoding {
	const char *cpu_id;
	const struct core_type *core;
	char pmu[64]; /* if @core is NULL; empty for a generic name */
	/* A core's terms go into @config; another PMU's are kept, in order of name. */
	uint64_t config[2];
	struct encoding_term terms[ENCODING_TERMS_LIMIT];
	size_t term_count;
	enum extra_register extra;
	uint64_t counters; /* all ones if the table does not say */
	bool alone;
	bool precise;
	bool user_only;
	bool kernel_only;
};

static inline struct encoding encoding_start(const struct tables *tables)
{
	return (struct encoding){ .cpu_id = tables->cpu_id, .counters = UINT64_MAX };
}

/* Replaces the term @name. -ENOENT if a core has no such term, -ERANGE if it does not fit. */
int encoding_set(struct encoding *encoding, const char *name, uint64_t value);

/* Sets each term of "event=0x3c,edge". */
int encoding_set_terms(struct encoding *encoding, const char *terms);

/* Fills a new @encoding from an event's record. @core counts it, unless it names another PMU. */
int encoding_from_record(struct encoding *encoding, const struct tables *tables,
			 const struct record *record, const struct core_type *core,
			 struct tacho_error *err);

/* Whether the record says enough to be counted. */
bool record_has_encoding(const struct record *record);

/* The one event with this meaning, made and called @name if it is new. NULL when out of memory. */
const struct table_event *encoding_finish(struct tables *tables, const struct encoding *encoding,
					  const char *name);
