/* The tables of misses: totals, levels, latencies, and the code and data behind them. */
#include <math.h>

#include "analysis/memory/misses/misses.h"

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

static void set_latency(struct row *row, const struct miss_sum *sum)
{
	row_set_real(row, "mean_latency",
		     sum->timed ? (double)sum->latency / (double)sum->timed : NAN);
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
		row_set_real(
			row, "percent",
			percent_of((double)sum->samples, (double)misses_all_samples(misses, kind)));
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
	double whole = (double)(kind == MISS_TIME ? misses_all_samples(misses, kind) :
						    misses->kinds[kind].samples);
	auto_call(map_free) struct map rows = { 0 };
	size_t first = table_length(table);

	vec_for_each(bucket, &misses->buckets) {
		if (!bucket->samples[kind])
			continue;

		struct map_entry *entry = map_put(&rows, miss_group(bucket, key));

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
	row_set_count(memory, "long_latency_cycles", misses_long_latency(misses));
	add_levels(misses, result);
	add_latencies(misses, result);
	misses_add_findings(misses, result);
	return 0;
}
