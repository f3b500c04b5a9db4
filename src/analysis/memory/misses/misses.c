#include "analysis/memory/misses/misses.h"

uint64_t misses_long_latency(const struct misses *misses)
{
	return misses->study->options.latency ?: MEMORY_USUAL_LATENCY;
}

/* A bit for each enum miss_kind. */
static unsigned int kinds_of(const struct misses *misses, const struct access *access)
{
	if (!access_source_is_precise(&misses->study->source))
		return 1U << MISS_TIME;
	return (access->outcome & MISSED_L1 ? 1U << MISS_L1 : 0) |
	       (access->outcome & MISSED_LLC ? 1U << MISS_LLC : 0) |
	       (access->outcome & MISSED_TLB ? 1U << MISS_TLB : 0) |
	       (access->outcome & WAS_REMOTE ? 1U << MISS_REMOTE : 0) |
	       (access->op != MEMORY_STORE && access->latency >= misses_long_latency(misses) ?
			1U << MISS_LONG :
			0);
}

static void add_to(struct miss_sum *sum, const struct access *access)
{
	sum->samples++;
	sum->timed += (access->fields & HAS_LATENCY) != 0;
	sum->latency += access->latency;
}

static struct miss_bucket *find_bucket(struct misses *misses, const struct access *access)
{
	struct miss_bucket fresh = { .ip = access->ip };

	if (study_sight(misses->study, access, &fresh.sighting) < 0)
		return NULL;

	struct map_entry *entry =
		map_put(&misses->bucket_numbers,
			hash_combine((uintptr_t)access->site,
				     study_data_key(misses->study, &fresh.sighting)));

	if (!entry || (!entry->number && vec_push(&misses->buckets, fresh) < 0))
		return NULL;
	entry->number = entry->number ?: misses->buckets.len;
	return &misses->buckets.at[entry->number - 1];
}

int misses_take(struct misses *misses, const struct access *access)
{
	unsigned int found = kinds_of(misses, access);

	add_to(&misses->levels[access->op == MEMORY_STORE][access->level], access);
	misses->latency += access->latency;
	if (access->op != MEMORY_STORE && (access->fields & HAS_LATENCY))
		misses->latencies[LATENCY_BINS - 1 - __builtin_clz(access->latency | 1)]++;
	if (!found)
		return 0;

	struct miss_bucket *bucket = find_bucket(misses, access);

	if (!bucket)
		return -ENOMEM;
	for (int kind = 0; kind < MISS_KIND_COUNT; kind++) {
		if (found >> kind & 1) {
			bucket->samples[kind]++;
			bucket->total++;
			add_to(&misses->kinds[kind], access);
		}
	}
	return 0;
}

uint64_t misses_all_samples(const struct misses *misses, enum miss_kind kind)
{
	const struct access_source *source = &misses->study->source;

	return kind == MISS_TIME ? source->time.all : source->accesses;
}

/* Equal names are equal pointers. */
uint64_t miss_group(const struct miss_bucket *bucket, enum miss_key key)
{
	const struct code_place *place = &bucket->place;

	switch (key) {
	case MISS_BY_INSTRUCTION:
		return (uintptr_t)bucket->sighting.site;
	case MISS_BY_BINARY:
		return (uintptr_t)place->dso;
	case MISS_BY_OBJECT:
		return (uintptr_t)bucket->object;
	case MISS_BY_LINE:
		if (place->file)
			return hash_combine((uintptr_t)place->file, place->line);
		/* fall through */
	default:
		return hash_combine((uintptr_t)place->dso, (uintptr_t)place->symbol);
	}
}

void misses_free(struct misses *misses)
{
	vec_free(&misses->buckets);
	map_free(&misses->bucket_numbers);
}
