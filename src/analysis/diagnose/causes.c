#include "analysis/diagnose/causes.h"

#include <fnmatch.h>

#include "analysis/diagnose/hot_code.h"
#include "analysis/diagnose/hot_wording.h"
#include "base/text.h"
#include "result/compare.h"

#define SHARING "@(false|true)-sharing"
#define DATA "@(" SHARING "|@(cache|tlb)-misses|numa-remote)"

/* A cause explains a symptom if it costs at least this part of it. */
#define EXPLAINED_PART 0.5

#define MOST_HOT_CODE 4

static bool matches(const char *pattern, const char *text)
{
	return text && fnmatch(pattern, text, FNM_EXTMATCH | FNM_CASEFOLD) == 0;
}

bool finding_is(const struct row *finding, const char *kinds)
{
	return matches(kinds, row_text(finding, "kind"));
}

static bool same_text(const struct row *a, const struct row *b, const char *key)
{
	return row_text(b, key) && row_text_is(a, key, row_text(b, key));
}

static bool same_line(const struct row *a, const struct row *b)
{
	return same_text(a, b, "file") && row_number(a, "line") == row_number(b, "line");
}

static bool same_place(const struct row *a, const struct row *b)
{
	return row_text(a, "file") && row_text(b, "file") ? same_line(a, b) :
							    same_text(a, b, "symbol");
}

static bool costs_enough(const struct row *cause, const struct row *symptom)
{
	return row_number(cause, "percent") >= EXPLAINED_PART * row_number(symptom, "percent");
}

static bool explains_its_function(const struct row *cause, const struct row *symptom)
{
	return (same_text(cause, symptom, "symbol") || same_line(cause, symptom)) &&
	       costs_enough(cause, symptom);
}

/* The vendors name their nodes differently, but all split the back end into memory and core. */
static bool explains_the_stall(const struct row *cause, const struct row *symptom)
{
	const struct table *tree = result_find_table(symptom->owner, "topdown");
	const char *name = row_text(symptom, "node"), *root = NULL;

	for (size_t level = 0; name && level < table_length(tree); level++) {
		if (matches("@(core_bound|backend_@(core_bound|bound_?(by_)cpu))", name))
			return false;
		root = name;
		name = row_text(table_find_row(tree, "node", name), "parent");
	}
	return matches("backend*", root) && costs_enough(cause, symptom);
}

/* A function's own hottest line, or the one that calls a library. */
static const struct row *line_to_change(const struct row *finding)
{
	return finding_is_function(finding) ? finding : hot_finding_main_caller(finding);
}

static bool needs_same_change(const struct row *a, const struct row *b)
{
	return same_line(line_to_change(a), line_to_change(b));
}

static bool always(const struct row *cause, const struct row *symptom)
{
	return true;
}

/* In this order, and within a rule the costliest cause first. */
static const struct rule {
	const char *cause, *symptom;
	bool (*applies)(const struct row *cause, const struct row *symptom);
	bool adds; /* the two are different time; otherwise they are two views of the same */
} rules[] = {
	{ "hot-code", "hot-code", needs_same_change, true },
	{ "false-sharing", "false-sharing", same_place, true },
	{ "true-sharing", "true-sharing", same_place, true },
	{ SHARING, "@(cache-misses|numa-remote)", explains_its_function },
	{ "numa-remote", "numa-imbalance", always },
	{ "numa-remote", "cache-misses", explains_its_function },
	{ "@(cache|tlb)-misses", "@(cache|tlb)-misses", same_place },
	{ "topdown", "high-cpi", costs_enough },
	{ DATA, "topdown", explains_the_stall },
	{ DATA, "high-cpi", costs_enough },
	{ "@(" DATA "|topdown)", "hot-code", explains_its_function },
};

static void remove_row(struct table *table, size_t index)
{
	memmove(&table->rows.at[index], &table->rows.at[index + 1],
		(--table->rows.len - index) * sizeof(struct row *));
}

static void absorb(struct row *cause, struct row *symptom, bool adds)
{
	struct table *related = row_table(cause, "related");
	const struct table *inner = row_find_table(symptom, "related");
	struct row *copy = table_add_row(related);

	for (size_t i = 0; i < table_length(inner); i++)
		row_copy(table_add_row(related), table_row(inner, i));
	if (inner)
		row_table(symptom, "related")->rows.len = 0;
	row_copy(copy, symptom);
	if (adds)
		row_set_real(cause, "percent",
			     row_number(cause, "percent") + row_number(symptom, "percent"));
}

static void apply(const struct rule *rule, struct table *findings)
{
	for (size_t i = 1; i < findings->rows.len; i++) {
		struct row *cause = findings->rows.at[i];

		for (size_t k = 1; finding_is(cause, rule->cause) && k < findings->rows.len; k++) {
			struct row *symptom = findings->rows.at[k];

			if (k == i || !finding_is(symptom, rule->symptom) ||
			    !rule->applies(cause, symptom))
				continue;
			absorb(cause, symptom, rule->adds);
			remove_row(findings, k);
			i -= k < i;
			k--;
		}
	}
}

static void drop_minor_hot_code(struct table *findings)
{
	const struct table *time = result_find_table(findings->owner, "time");
	double queued = row_number(table_find_row(time, "state", "cpu-wait"), "percent");
	double least = HOT_CODE_LEAST_PERCENT * (1 - queued / 100);
	size_t kept = 0;

	for (size_t i = 1; i < findings->rows.len;) {
		const struct row *finding = findings->rows.at[i];

		if (finding_is(finding, "hot-code") &&
		    (row_number(finding, "percent") < least || ++kept > MOST_HOT_CODE))
			remove_row(findings, i);
		else
			i++;
	}
}

void causes_merge(struct result *result)
{
	struct table *findings = result_table(result, "findings");

	if (result_status(result) < 0)
		return;
	table_sort_descending(findings, 1, "percent");
	for (size_t i = 0; i < ARRAY_SIZE(rules); i++) {
		apply(&rules[i], findings);
		table_sort_descending(findings, 1, "percent");
	}
	drop_minor_hot_code(findings);
}

void findings_rescale(struct result *result, size_t first, double percent)
{
	struct table *findings = result_table(result, "findings");

	for (size_t i = first; i < table_length(findings); i++)
		row_set_real(findings->rows.at[i], "percent",
			     row_number(findings->rows.at[i], "percent") * percent / 100);
}
