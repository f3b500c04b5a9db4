#include "analysis/diff/subjects.h"

#include "base/text.h"

static const struct subject known[] = {
	{ "run", SUBJECT_AMOUNT, true, "elapsed_seconds", "s", { NULL } },
	{ "counters", SUBJECT_AMOUNT, true, "value", NULL, { "region", "event" } },
	{ "events", SUBJECT_TOTAL, true, "period", NULL, { "event" } },
	{ "profile",
	  SUBJECT_RANKING,
	  true,
	  "period",
	  NULL,
	  { "comm", "pid", "tid", "cpu", "dso", "symbol", "file", "line" } },
	{ "lines", SUBJECT_RANKING, false, "period", NULL, { "file", "line" } },
	{ "metrics", SUBJECT_LEVEL, false, "value", NULL, { "region", "pmu", "name" } },
	{ "topdown", SUBJECT_LEVEL, false, "percent", "%", { "pmu", "node" } },
	{ "time", SUBJECT_AMOUNT, false, "seconds", "s", { "state" } },
	{ "findings", SUBJECT_AMOUNT, false, "percent", "%", { "kind", "symbol" } },
	{ "misses", SUBJECT_RANKING, false, "samples", "", { "kind", "symbol" } },
	{ "sharing", SUBJECT_RANKING, false, "samples", "", { "kind", "object" } },
	{ "numa_matrix", SUBJECT_RANKING, false, "samples", "", { "cpu_node", "memory_node" } },
};

/* Their rows belong to one run alone, or repeat another table. */
static const char *const skipped[] = { "notes",	   "call_trees", "callers", "callees",
				       "branches", "threads",	 "runs",    "timeline",
				       "changes",  "code",	 "deeper",  "areas" };

/* Any other table is named by its first two texts, and compared by the first of these. */
static const struct subject guessed[] = {
	{ .kind = SUBJECT_LEVEL, .value = "value" },
	{ .kind = SUBJECT_AMOUNT, .value = "seconds", .unit = "s" },
	{ .kind = SUBJECT_RANKING, .value = "samples", .unit = "" },
	{ .kind = SUBJECT_AMOUNT, .value = "count", .unit = "" },
	{ .kind = SUBJECT_LEVEL, .value = "percent", .unit = "%" },
	{ .kind = SUBJECT_LEVEL, .value = "status" },
};

static bool guess(const char *table, const struct row *first, struct subject *subject)
{
	size_t keys = 0, i = 0;

	while (i < ARRAY_SIZE(guessed) && !row_field(first, guessed[i].value))
		i++;
	if (i == ARRAY_SIZE(guessed))
		return false;
	*subject = guessed[i];
	subject->table = table;
	for (const struct field *field = first->fields;
	     keys < 2 && !text_equal(field->key, subject->value); field = field->next)
		if (field->type == FIELD_TEXT || (keys == 0 && field->type != FIELD_NULL))
			subject->keys[keys++] = field->key;
	return keys > 0;
}

bool subject_find(const char *table, const struct row *first, struct subject *subject)
{
	for (size_t i = 0; i < ARRAY_SIZE(skipped); i++)
		if (text_equal(table, skipped[i]))
			return false;
	for (size_t i = 0; i < ARRAY_SIZE(known); i++) {
		if (text_equal(table, known[i].table)) {
			*subject = known[i];
			return row_field(first, subject->value);
		}
	}
	return guess(table, first, subject);
}

void subject_narrow(struct subject *subject, const struct row *first, bool all_keys)
{
	if (!text_equal(subject->table, "profile") || all_keys || !row_field(first, "symbol"))
		return;
	memset(subject->keys, 0, sizeof(subject->keys));
	subject->keys[0] = "symbol";
}

bool subject_is_sampled(const struct subject *subject)
{
	return subject->kind == SUBJECT_TOTAL || subject->kind == SUBJECT_RANKING;
}

const struct row *subject_row(const struct result *result, const char *table, size_t index)
{
	const struct row *object = row_find_child(result_top(result), table);

	if (object)
		return index == 0 && text_equal(table, "run") ? object : NULL;
	return table_row(result_find_table(result, table), index);
}
