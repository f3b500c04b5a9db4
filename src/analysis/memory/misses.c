#include "analysis/memory/misses.h"

#include <math.h>

#include "base/figure.h"

#define LEAST_FINDING_SAMPLES 20
#define LEAST_MISS_PERCENT 10

/* So that diagnose is quick to end. */
#define BRIEF_BUCKETS 20

const char *const miss_key_names[MISS_KEY_COUNT] = { "instruction", "function", "binary", "line",
						     "object" };

static const struct {
	const char *name;
	uint32_t needs; /* the access_field that tells */
} kinds[MISS_KIND_COUNT] = {
	{ "l1", HAS_CACHES },	  { "llc", HAS_CACHES },	   { "tlb", HAS_TLB },
	{ "remote", HAS_CACHES }, { "long-latency", HAS_LATENCY }, { "time" },
};

static uint64_t long_latency(const struct misses *misses)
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
	       (access->op != MEMORY_STORE && access->latency >= long_latency(misses) ?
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

static void set_latency(struct row *row, const struct miss_sum *sum)
{
	row_set_real(row, "mean_latency",
		     sum->timed ? (double)sum->latency / (double)sum->timed : NAN);
}

static uint64_t all_samples(const struct misses *misses, enum miss_kind kind)
{
	const struct access_source *source = &misses->study->source;

	return kind == MISS_TIME ? source->time.all : source->accesses;
}

static void add_total(const struct misses *misses, enum miss_kind kind, struct result *result)
{
	struct row *row = table_add_row(result_table(result, "miss_totals"));
	const struct miss_sum *sum = &misses->kinds[kind];

	row_set_text(row, "kind", kinds[kind].name);
	if (kinds[kind].needs & ~misses->study->source.fields) {
		row_set_null(row, "samples");
		row_set_null(row, "percent");
	} else {
		row_set_count(row, "samples", sum->samples);
		row_set_real(row, "percent",
			     percent_of((double)sum->samples, (double)all_samples(misses, kind)));
	}
	set_latency(row, sum);
}

static void add_levels(const struct misses *misses, struct result *result)
{
	struct table *table = result_table(result, "levels");

	for (int stores = 0; stores <= 1; stores++) {
		for (int i = 1; i <= LEVEL_COUNT; i++) {
			const struct miss_sum *sum = &misses->levels[stores][i % LEVEL_COUNT];
			struct row *row = sum->samples ? table_add_row(table) : NULL;

			row_set_text(row, "op", stores ? "store" : "load");
			row_set_text(row, "level", i < LEVEL_COUNT ? memory_level_names[i] : NULL);
			row_set_count(row, "samples", sum->samples);
			set_latency(row, sum);
		}
	}
}

static void add_latencies(const struct misses *misses, struct result *result)
{
	struct table *table = result_table(result, "latencies");
	int first = 0, end = LATENCY_BINS;

	while (first < end && !misses->latencies[first])
		first++;
	while (first < end && !misses->latencies[end - 1])
		end--;
	for (int bin = first; bin < end; bin++) {
		struct row *row = table_add_row(table);

		row_set_count(row, "from_cycles", bin ? UINT64_C(1) << bin : 0);
		row_set_count(row, "to_cycles", (UINT64_C(2) << bin) - 1);
		row_set_count(row, "samples", misses->latencies[bin]);
	}
}

static int compare_buckets(const void *left, const void *right)
{
	const struct miss_bucket *a = left, *b = right;

	return compare_numbers(b->total, a->total) ?: compare_numbers(a->ip, b->ip);
}

/* An instruction goes to many elements, so "rows[7].sum" becomes "rows[].sum". */
static const char *field_of(struct study *study, const struct data_object *object)
{
	struct data_field field;
	char name[256];
	size_t length = 0;

	if (!object->type.addr || !data_find_field(&study->names, object, object->offset, &field))
		return NULL;
	for (const char *at = field.name; *at && length + 1 < sizeof(name); at++) {
		name[length++] = *at;
		if (*at == '[')
			at += strspn(at + 1, "-0123456789");
	}
	name[length] = '\0';
	return intern_string(&study->names.texts, name);
}

static void name_buckets(struct misses *misses)
{
	vec_sort(&misses->buckets, compare_buckets);
	if (misses->study->options.brief)
		misses->buckets.len = min_of(misses->buckets.len, (size_t)BRIEF_BUCKETS);
	vec_for_each(bucket, &misses->buckets) {
		const struct area *area = bucket->sighting.area;
		struct data_object object;

		bucket->place = study_place(misses->study, bucket->sighting.site);
		bucket->object = area ? area->name : NULL;
		if (study_find_object(misses->study, &bucket->sighting, &object)) {
			bucket->object = object.name;
			bucket->field = field_of(misses->study, &object);
		}
	}
}

/* Equal names are equal pointers. */
static uint64_t group_of(const struct miss_bucket *bucket, enum miss_key key)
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

/* The first bucket of a group is its largest, and lends it the names. */
static struct row *start_row(struct table *table, const struct miss_bucket *bucket,
			     enum miss_kind kind, enum miss_key key)
{
	struct row *row = table_add_row(table);

	row_set_text(row, "kind", kinds[kind].name);
	if (key != MISS_BY_INSTRUCTION)
		row_set_text(row, "by", miss_key_names[key]);
	row_set_count(row, "samples", 0);
	row_set_real(row, "percent", 0);
	if (key == MISS_BY_INSTRUCTION)
		row_set_address(row, "ip", bucket->ip);
	if (key == MISS_BY_BINARY)
		row_set_text(row, "dso", bucket->place.dso);
	else
		row_set_place(row, &bucket->place);
	if (key != MISS_BY_BINARY)
		row_set_text(row, "object", bucket->object);
	if (key == MISS_BY_INSTRUCTION || key == MISS_BY_LINE)
		row_set_text(row, "field", bucket->field);
	return row;
}

static int add_rows(const struct misses *misses, enum miss_kind kind, enum miss_key key,
		    struct result *result)
{
	struct table *table =
		result_table(result, key == MISS_BY_INSTRUCTION ? "misses" : "miss_groups");
	double whole = (double)(kind == MISS_TIME ? all_samples(misses, kind) :
						    misses->kinds[kind].samples);
	auto_call(map_free) struct map rows = { 0 };
	size_t first = table_length(table);

	vec_for_each(bucket, &misses->buckets) {
		if (!bucket->samples[kind])
			continue;

		struct map_entry *entry = map_put(&rows, group_of(bucket, key));

		if (!entry ||
		    !(entry->pointer = entry->pointer ?: start_row(table, bucket, kind, key)))
			return -ENOMEM;

		double samples =
			row_number(entry->pointer, "samples") + (double)bucket->samples[kind];

		row_set_count(entry->pointer, "samples", (uint64_t)samples);
		row_set_real(entry->pointer, "percent", percent_of(samples, whole));
	}
	table_sort_descending(table, first, "samples");
	return 0;
}

/* In percent of the time where that was sampled; else of the latency, or of the accesses. */
static double cost_of(const struct misses *misses, enum miss_kind kind, const char **unit)
{
	const struct miss_sum *sum = &misses->kinds[kind];
	double time = 0;

	vec_for_each(bucket, &misses->buckets)
		time += study_time_percent(misses->study, bucket->sighting.site,
					   bucket->samples[kind]);
	*unit = misses->study->source.time.all ? "time" : sum->latency ? "sampled latency" : NULL;
	if (misses->study->source.time.all)
		return time;
	return sum->latency ? percent_of((double)sum->latency, (double)misses->latency) :
			      percent_of((double)sum->samples, (double)all_samples(misses, kind));
}

/* A bucket of the source line that has the most of @kind, and in @most how many. */
static const struct miss_bucket *worst_line(const struct misses *misses, enum miss_kind kind,
					    uint64_t *most)
{
	auto_call(map_free) struct map lines = { 0 };
	const struct miss_bucket *worst = misses->buckets.at;

	*most = 0;
	vec_for_each(bucket, &misses->buckets) {
		struct map_entry *line = map_put(&lines, group_of(bucket, MISS_BY_LINE));

		if (line)
			line->number += bucket->samples[kind];
	}
	vec_for_each(bucket, &misses->buckets) {
		const struct map_entry *line = map_find(&lines, group_of(bucket, MISS_BY_LINE));

		if (line && line->number > *most && bucket->samples[kind]) {
			*most = line->number;
			worst = bucket;
		}
	}
	return worst;
}

static void add_finding(const struct misses *misses, enum miss_kind kind, struct finding finding,
			struct result *result)
{
	uint64_t most;
	const struct miss_bucket *worst = worst_line(misses, kind, &most);
	double samples = (double)misses->kinds[kind].samples;
	const char *unit;

	finding.percent = cost_of(misses, kind, &unit);
	if (samples < LEAST_FINDING_SAMPLES || finding.percent < LEAST_MISS_PERCENT)
		return;
	finding.quality = QUALITY_ESTIMATED;
	finding.symbol = worst->place.symbol;
	finding.file = worst->place.file;
	finding.line = worst->place.line;
	finding.summary = result_printf(
		result, "%s of the sampled accesses %s%s. %s of those are in %s%s%s.",
		figure_percent(percent_of(samples, (double)all_samples(misses, kind))).text,
		finding.summary,
		unit ? result_printf(result, ", and take %s of the %s",
				     figure_percent(finding.percent).text, unit) :
		       "",
		figure_percent(percent_of((double)most, samples)).text,
		place_in_words(result, &worst->place), worst->object ? ", on " : "",
		worst->field	      ?:
			worst->object ?:
					"");
	result_add_finding(result, &finding);
}

static void add_findings(const struct misses *misses, struct result *result)
{
	add_finding(misses, MISS_LLC,
		    (struct finding){ "cache-misses", "miss the last-level cache",
				      "Walk the data in the order in which it is stored, work on "
				      "blocks that fit the cache, keep hot fields together, or "
				      "prefetch." },
		    result);
	add_finding(
		misses, MISS_TLB,
		(struct finding){ "tlb-misses", "miss the TLB",
				  "Back the data with huge pages (madvise with MADV_HUGEPAGE, or "
				  "GLIBC_TUNABLES=glibc.malloc.hugetlb=1), or touch fewer pages "
				  "at a time." },
		result);
}

int misses_report(struct misses *misses, struct result *result)
{
	const struct memory_options *options = &misses->study->options;
	bool precise = access_source_is_precise(&misses->study->source);
	struct row *memory = row_child(result_top(result), "memory");

	name_buckets(misses);
	result_table(result, "misses");
	for (int key = 0; key < MISS_KEY_COUNT; key++)
		if (options->miss_keys >> key & 1)
			row_set_text(table_add_row(row_table(memory, "sort")), "key",
				     miss_key_names[key]);
	for (int kind = precise ? 0 : MISS_TIME; kind < (precise ? MISS_TIME : MISS_KIND_COUNT);
	     kind++) {
		add_total(misses, kind, result);
		for (int key = 0; key < MISS_KEY_COUNT; key++)
			if ((key == MISS_BY_INSTRUCTION || (options->miss_keys >> key & 1)) &&
			    add_rows(misses, kind, key, result) < 0)
				return -ENOMEM;
	}
	if (!precise)
		return 0;
	row_set_count(memory, "long_latency_cycles", long_latency(misses));
	add_levels(misses, result);
	add_latencies(misses, result);
	add_findings(misses, result);
	return 0;
}

void misses_free(struct misses *misses)
{
	vec_free(&misses->buckets);
	map_free(&misses->bucket_numbers);
}
