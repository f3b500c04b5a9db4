/* The parties to one contended line, with the names of what they touch. */
#pragma once

#include "analysis/memory/sharing/contention.h"

struct party {
	const struct touch *touch;
	uint32_t samples;
	uint32_t offset;
	struct code_place place;
	bool stored; /* the code that uses the line can store there, even if no sample shows it */
	bool counts_references; /* of a std::shared_ptr or an Arc */
	/* A name is NULL if it is not known. The starts are offsets from that of the line. */
	struct data_object object;
	int64_t object_start;
	struct data_field field;
	int64_t field_start;
};

struct parties VEC_OF(struct party);

/* Replaces @parties with those of @line, by offset and then busiest first. 0 or -ENOMEM. */
int parties_find(const struct lines_seen *seen, const struct contended_line *line,
		 struct parties *parties);

/* The party of the line's busiest touch. */
const struct party *parties_busiest(const struct parties *parties);
