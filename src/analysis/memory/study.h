/* What the analyses of this folder share: the source, the machine, and ways to name things. */
#pragma once

#include "analysis/memory/memory.h"
#include "host/nodes.h"
#include "resolve/access/areas.h"
#include "resolve/access/source.h"
#include "symbol/types/data.h"

/* A cost below this is no finding. */
#define LEAST_FINDING_PERCENT 1.0

struct study {
	struct memory_options options;
	struct access_source source;
	struct nodes nodes;
	struct areas areas;
	struct data_names names;
	/* For each binary whose code is in the result, the accesses of its busiest instruction. */
	struct map described;
};

/* Says why names are missing, for the binaries that matter. */
void study_add_notes(const struct study *study, struct result *result);

void study_free(struct study *study);

/* An access, kept to name its data by. */
struct sighting {
	const struct access_site *site;
	const struct area *area; /* NULL if the address is not known */
	uint64_t address;
	uint64_t index;
	bool has_index;
};

/* 0 or -ENOMEM. */
int study_sight(struct study *study, const struct access *access, struct sighting *sighting);

/* Equal for sightings in one global variable, or else in one area. */
uint64_t study_data_key(struct study *study, const struct sighting *sighting);

bool study_find_global(struct study *study, const struct sighting *sighting,
		       struct data_object *object);

/* A global variable, or else the type behind the instruction's base register. */
bool study_find_object(struct study *study, const struct sighting *sighting,
		       struct data_object *object);

/* What is not known is NULL or 0. */
struct code_place {
	const char *symbol;
	const char *dso;
	const char *file;
	unsigned int line;
};

struct code_place study_place(struct study *study, const struct access_site *site);

/* Sets "symbol", "dso", "file" and "line". */
void row_set_place(struct row *row, const struct code_place *place);

/* Null for NODE_UNKNOWN. */
void row_set_node(struct row *row, const char *key, int node);

/* "work (stats.c:21)", or as much of that as is known. */
const char *place_in_words(struct result *result, const struct code_place *place);

static inline int study_cpu_node(const struct study *study, const struct access *access)
{
	if (study->nodes.all.len == 1)
		return study->nodes.all.at[0].number;
	return access->fields & HAS_CPU ? node_of_cpu(&study->nodes, access->cpu) : NODE_UNKNOWN;
}

static inline double percent_of(double part, double whole)
{
	return whole > 0 ? 100 * part / whole : 0;
}

/* The share of CPU time that @count of the accesses of @site took; 0 if time was not sampled. */
static inline double study_time_percent(const struct study *study, const struct access_site *site,
					uint64_t count)
{
	return percent_of((double)site->stalls * (double)count / (double)site->accesses,
			  (double)study->source.time.all);
}
