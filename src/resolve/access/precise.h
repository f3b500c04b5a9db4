/* What precise hardware says of an access. */
#pragma once

#include "resolve/access/access.h"
#include "stream/spe/packets.h"

#define SPE_SOURCE_LIMIT 32

/* What one CPU's data-source packets mean. */
struct spe_sources {
	struct {
		uint8_t level;
		uint8_t outcome;
	} at[SPE_SOURCE_LIMIT];
};

/* From models/memory/spe.json. It stays empty for a CPU that has no row, or a NULL @cpu_id. */
void spe_sources_load(struct spe_sources *sources, const char *cpu_id);

/* Each is false if the sampled operation is neither a load nor a store. */
bool access_from_spe(const struct spe_operation *operation, const struct spe_sources *sources,
		     struct access *access);

/* PEBS and IBS, whose findings the kernel encodes alike. */
bool access_from_data_source(const struct record *record, struct access *access);
