#include "analysis/metrics/names.h"

#include <fnmatch.h>
#include <strings.h>

#include "base/text.h"

static bool word_matches(const char *word, const struct metric *metric)
{
	/* These are kinds of event, which a description may mention. */
	if (fnmatch("@(sw|software|hw|hardware|pmu|portable|tracepoint)", word, FNM_EXTMATCH) == 0)
		return false;
	if (strpbrk(word, "*?["))
		return fnmatch(word, metric->name, FNM_CASEFOLD) == 0;
	return text_equal(word, "metric") || text_equal(word, "metrics") ||
	       strcasestr(metric->name, word) || strcasestr(metric->groups, word) ||
	       strcasestr(metric->description, word) ||
	       (metric->level && strcasecmp(word, "topdown") == 0);
}

static bool all_match(char *const *words, const struct metric *metric)
{
	while (*words && word_matches(*words, metric))
		words++;
	return !*words;
}

static void add_name(const struct metric *metric, bool hybrid, struct table *names)
{
	struct row *row = table_add_row(names);

	row_set_text(row, "name", metric->name);
	row_set_text(row, "description", metric->description);
	row_set_text(row, "groups", metric->groups);
	row_set_text(row, "unit", metric->unit);
	row_set_text(row, "origin", metric->origin);
	row_set_text(row, "pmu", hybrid ? metric->core->pmu : NULL);
}

int metric_names_report(const struct tables_options *options, char *const *words,
			struct result *result, struct tacho_error *err)
{
	struct table *names = result_table(result, "metric_names");
	auto_vec struct metric_list metrics = { 0 };
	auto_tables struct tables *tables = NULL;
	int status =
		tables_open(options, &tables, err) ?: tables_all_metrics(tables, &metrics, err);

	vec_for_each(each, &metrics) {
		struct metric *metric = *each;

		if (status < 0 || !all_match(words, metric))
			continue;
		status = metric_prepare(tables, metric, err);
		if (!text_equal(metric->missing ?: "", METRIC_UNDEFINED))
			add_name(metric, tables_core_types(tables)->len > 1, names);
	}
	return status;
}
