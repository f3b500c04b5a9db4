/* What a line of `tacho script` can hold. */
#pragma once

#include <tacho.h>

#include "stream/recording.h"

enum script_field {
	SCRIPT_COMM,
	SCRIPT_PID,
	SCRIPT_TID,
	SCRIPT_CPU,
	SCRIPT_TIME,
	SCRIPT_PERIOD,
	SCRIPT_EVENT,
	SCRIPT_TRACE,
	SCRIPT_ADDR,
	SCRIPT_WEIGHT,
	SCRIPT_IP,
	SCRIPT_SYM,
	SCRIPT_SYMOFF,
	SCRIPT_DSO,
	SCRIPT_BRSTACK,
	SCRIPT_PHYS_ADDR,
	SCRIPT_SRCLINE,
};

#define SCRIPT_BIT(field) (1U << (field))

/* Sets @fields from a list such as "comm,ip,sym", or changes the usual ones: "+pid,-period". */
struct script_fields {
	unsigned int added;
	unsigned int removed;
	bool replaced; /* the added ones are all */
};

int script_fields_parse(struct script_fields *fields, const char *text, struct tacho_error *err);

/* The name of a field that was asked for and that no event of @recording has, or NULL. */
const char *script_missing_field(const struct script_fields *fields,
				 const struct recording *recording);

/* The bits of the fields that samples with these PERF_SAMPLE_* have. */
unsigned int script_fields_present(uint64_t sample_type);
