#include "resolve/access/precise.h"

#include <fnmatch.h>
#include <json.h>

#include "base/text.h"
#include "event/model.h"

/* Newer than some kernel headers that tacho builds with. */
#define LEVEL_NUMBER_L2_BUFFER 0x05
#define LEVEL_NUMBER_MEMORY_CACHE 0x06
#define LEVEL_NUMBER_UNCACHED 0x08
#define LEVEL_NUMBER_CXL 0x09
#define LEVEL_NUMBER_IO 0x0a
#define SNOOP_PEER 0x02
#define HOPS_SHIFT 43
#define HOPS_SAME_NODE 1

#define REMOTE_MEMORY (PERF_MEM_LVL_REM_RAM1 | PERF_MEM_LVL_REM_RAM2)
#define REMOTE_CACHE (PERF_MEM_LVL_REM_CCE1 | PERF_MEM_LVL_REM_CCE2)

const char *const memory_level_names[LEVEL_COUNT] = {
	"unknown", "l1", "fill-buffer", "l2", "l3", "other-cache", "dram", "far-memory", "uncached",
};

static void take_source(struct spe_sources *sources, const struct json_object *row)
{
	static const struct {
		const char *key;
		uint8_t outcome;
	} flags[] = { { "peer", FROM_PEER },
		      { "modified", FROM_PEER | FROM_MODIFIED },
		      { "remote", WAS_REMOTE } };
	unsigned int code = json_object_get_int(json_object_object_get(row, "code"));
	const char *name = json_object_get_string(json_object_object_get(row, "level"));

	for (int level = 0; level < LEVEL_COUNT; level++)
		if (text_equal(name, memory_level_names[level]))
			sources->at[code % SPE_SOURCE_LIMIT].level = (uint8_t)level;
	for (size_t i = 0; i < ARRAY_SIZE(flags); i++)
		if (json_object_object_get(row, flags[i].key))
			sources->at[code % SPE_SOURCE_LIMIT].outcome |= flags[i].outcome;
}

void spe_sources_load(struct spe_sources *sources, const char *cpu_id)
{
	struct json_object *models = json_tokener_parse(model_file("memory/spe.json"));

	for (size_t i = 0; cpu_id && models && i < json_object_array_length(models); i++) {
		const struct json_object *model = json_object_array_get_idx(models, i);
		const struct json_object *rows = json_object_object_get(model, "sources");

		if (fnmatch(json_object_get_string(json_object_object_get(model, "cpus")), cpu_id,
			    FNM_EXTMATCH) == 0)
			for (size_t j = 0; j < json_object_array_length(rows); j++)
				take_source(sources, json_object_array_get_idx(rows, j));
	}
	json_object_put(models);
}

static uint8_t misses_on_way_to(enum memory_level level)
{
	if (level == LEVEL_OTHER_CACHE || level == LEVEL_DRAM || level == LEVEL_FAR_MEMORY)
		return MISSED_L1 | MISSED_LLC;
	return level == LEVEL_L1 ? 0 : MISSED_L1;
}

/* Without a data source, the events tell the first and last caches, and memory. */
static enum memory_level level_from_events(uint64_t events)
{
	if (events & SPE_EVENT_LLC_MISS)
		return LEVEL_UNKNOWN; /* memory, or another socket's cache */
	if (events & SPE_EVENT_LLC_ACCESS)
		return LEVEL_L3;
	return (events & (SPE_EVENT_L1_ACCESS | SPE_EVENT_L1_REFILL)) == SPE_EVENT_L1_ACCESS ?
		       LEVEL_L1 :
		       LEVEL_UNKNOWN;
}

bool access_from_spe(const struct spe_operation *operation, const struct spe_sources *sources,
		     struct access *access)
{
	uint64_t events = operation->events;

	if (operation->kind < SPE_LOAD)
		return false;
	access->op = operation->kind == SPE_LOAD  ? MEMORY_LOAD :
		     operation->kind == SPE_STORE ? MEMORY_STORE :
						    MEMORY_ATOMIC;
	access->address = operation->address;
	access->physical = operation->physical;
	access->latency = operation->latency;
	access->fields |= (operation->fields & SPE_ADDRESS ? HAS_ADDRESS : 0) |
			  (operation->fields & SPE_PHYSICAL ? HAS_PHYSICAL : 0) |
			  (operation->fields & SPE_LATENCY ? HAS_LATENCY : 0) |
			  (operation->fields & SPE_EVENTS ? HAS_CACHES | HAS_TLB : 0);
	access->outcome = (events & SPE_EVENT_L1_REFILL ? MISSED_L1 : 0) |
			  (events & SPE_EVENT_LLC_MISS ? MISSED_LLC : 0) |
			  (events & SPE_EVENT_TLB_WALK ? MISSED_TLB : 0) |
			  (events & SPE_EVENT_REMOTE ? WAS_REMOTE : 0);
	access->level = level_from_events(events);
	/* The data source of a store means nothing. */
	if ((operation->fields & SPE_SOURCE) && operation->kind != SPE_STORE &&
	    operation->source < SPE_SOURCE_LIMIT && sources->at[operation->source].level) {
		access->level = sources->at[operation->source].level;
		/* The events for the last cache are optional, and many systems never set them. */
		access->outcome |=
			sources->at[operation->source].outcome | misses_on_way_to(access->level);
		access->fields |= HAS_SNOOP;
	}
	return true;
}

/* The kernel has two encodings: a number, and before it a set of bits. */
static enum memory_level level_of(union perf_mem_data_src source)
{
	static const uint8_t by_number[16] = {
		[PERF_MEM_LVLNUM_L1] = LEVEL_L1,
		[PERF_MEM_LVLNUM_LFB] = LEVEL_FILL_BUFFER,
		[PERF_MEM_LVLNUM_L2] = LEVEL_L2,
		[LEVEL_NUMBER_L2_BUFFER] = LEVEL_FILL_BUFFER,
		[PERF_MEM_LVLNUM_L3] = LEVEL_L3,
		[PERF_MEM_LVLNUM_L4] = LEVEL_OTHER_CACHE,
		[LEVEL_NUMBER_MEMORY_CACHE] = LEVEL_OTHER_CACHE,
		[PERF_MEM_LVLNUM_ANY_CACHE] = LEVEL_OTHER_CACHE,
		[PERF_MEM_LVLNUM_RAM] = LEVEL_DRAM,
		[PERF_MEM_LVLNUM_PMEM] = LEVEL_FAR_MEMORY,
		[LEVEL_NUMBER_CXL] = LEVEL_FAR_MEMORY,
		[LEVEL_NUMBER_IO] = LEVEL_UNCACHED,
		[LEVEL_NUMBER_UNCACHED] = LEVEL_UNCACHED,
	};
	static const uint16_t by_bits[LEVEL_COUNT] = {
		[LEVEL_L1] = PERF_MEM_LVL_L1,
		[LEVEL_FILL_BUFFER] = PERF_MEM_LVL_LFB,
		[LEVEL_L2] = PERF_MEM_LVL_L2,
		[LEVEL_L3] = PERF_MEM_LVL_L3,
		[LEVEL_OTHER_CACHE] = REMOTE_CACHE,
		[LEVEL_DRAM] = PERF_MEM_LVL_LOC_RAM | REMOTE_MEMORY,
		[LEVEL_UNCACHED] = PERF_MEM_LVL_IO | PERF_MEM_LVL_UNC,
	};
	enum memory_level level = by_number[source.mem_lvl_num];

	/*
	 * Before Zen 4, a core's own L3 is "any cache".
	 * Before Skylake, all that is remote is L3.
	 */
	if (source.mem_lvl & PERF_MEM_LVL_L3)
		return LEVEL_L3;
	if (level == LEVEL_L3 && source.mem_lvl & (REMOTE_MEMORY | REMOTE_CACHE))
		level = LEVEL_UNKNOWN;
	for (int i = 0; !level && i < LEVEL_COUNT; i++)
		if (source.mem_lvl & by_bits[i])
			level = i;
	return level;
}

/* AMD's driver calls a cache of the same node remote too, and says how far it is in the hops. */
static bool is_remote(union perf_mem_data_src source)
{
	if ((source.val >> HOPS_SHIFT & 7) == HOPS_SAME_NODE || source.mem_lvl & PERF_MEM_LVL_L3)
		return false;
	return source.mem_remote || source.mem_lvl & (REMOTE_MEMORY | REMOTE_CACHE);
}

static void take_level(union perf_mem_data_src source, struct access *access)
{
	enum memory_level level = level_of(source);
	bool missed =
		(source.mem_lvl & (PERF_MEM_LVL_HIT | PERF_MEM_LVL_MISS)) == PERF_MEM_LVL_MISS;

	if (!level && !is_remote(source))
		return;
	access->fields |= HAS_CACHES;
	access->level = missed ? LEVEL_UNKNOWN : level;
	access->outcome |= misses_on_way_to(level);
	if (missed)
		access->outcome |= level == LEVEL_L3 ? MISSED_LLC : MISSED_L1;
	if (is_remote(source))
		access->outcome |= MISSED_L1 | MISSED_LLC | WAS_REMOTE;
}

bool access_from_data_source(const struct record *record, struct access *access)
{
	const struct record_sample *sample = &record->sample;
	union perf_mem_data_src source = { .val = sample->data_source };

	if (!(source.mem_op & (PERF_MEM_OP_LOAD | PERF_MEM_OP_STORE)))
		return false;
	access->op = source.mem_lock & PERF_MEM_LOCK_LOCKED ? MEMORY_ATOMIC :
		     source.mem_op & PERF_MEM_OP_STORE	    ? MEMORY_STORE :
							      MEMORY_LOAD;
	access->address = sample->address;
	access->physical = sample->physical_address;
	access->latency = (uint32_t)sample->weight; /* the rest is other latencies */
	access->fields |=
		(sample->address ? HAS_ADDRESS : 0) |
		(sample->physical_address ? HAS_PHYSICAL : 0) |
		(access->latency ? HAS_LATENCY : 0) |
		(source.mem_dtlb & ~PERF_MEM_TLB_NA ? HAS_TLB : 0) |
		((source.mem_snoop & ~PERF_MEM_SNOOP_NA) || source.mem_snoopx ? HAS_SNOOP : 0);
	take_level(source, access);
	if (source.mem_dtlb & PERF_MEM_TLB_MISS)
		access->outcome |= MISSED_TLB;
	if (source.mem_snoop & PERF_MEM_SNOOP_HITM)
		access->outcome |= FROM_PEER | FROM_MODIFIED;
	if (source.mem_snoopx & SNOOP_PEER)
		access->outcome |= FROM_PEER;
	return true;
}
