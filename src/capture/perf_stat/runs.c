#include "capture/perf_stat/runs.h"

#include "base/text.h"

/* perf gives the CPUs used to three decimals, which below this says little about the duration. */
#define FEWEST_CPUS_USED 0.1

static bool is_clock(const char *event)
{
	return text_after(event, "task-clock") || text_after(event, "cpu-clock");
}

static struct count count_of_line(struct tallies *tallies, const struct line *line)
{
	struct count count = count_of(tallies_string(tallies, line->event));

	count.value = line->value;
	count.value.unit = *line->unit ? tallies_string(tallies, line->unit) : NULL;
	count.running_ns = line->running_ns;
	count.running_percent = line->running_percent;
	count.spread_percent = value_present(count.value) ? line->spread_percent : NAN;
	/* Without a unit, old versions give the clocks in milliseconds and new ones in whole ns. */
	if (!count.value.unit && is_clock(count.event)) {
		count.value.unit = "msec";
		count.value.number /= line->has_fraction ? 1 : 1e6;
	}
	if (count.value.quality == QUALITY_UNSUPPORTED) {
		count.gap =
			(struct gap){ "perf found that the measured machine does not support them",
				      "'tacho doctor' on that machine says why" };
		count.running_percent = NAN;
	} else if (count.value.quality == QUALITY_NOT_COUNTED) {
		count.gap =
			(struct gap){ "perf never had them on a counter, or the target did not run",
				      "count fewer events at once, or for longer" };
	} else if (count.running_percent < 100) {
		count.value.quality = quality_worst(count.value.quality, QUALITY_SCALED);
	}
	return count;
}

static bool same_counter(const struct entry *a, const struct entry *b)
{
	return a->count.event == b->count.event && scope_compare(&a->scope, &b->scope) == 0;
}

/* Time starts again, or the clock that led the run comes again. */
static bool starts_another_run(const struct open_run *run, const struct entry *entry)
{
	if (!run->entries.len)
		return false;

	const struct entry *first = run->entries.at, *last = first + run->entries.len - 1;

	if (isnan(entry->time) != isnan(last->time) || entry->time < last->time ||
	    entry->scope.split != last->scope.split)
		return !run->facts.target;
	return !run->facts.target && isnan(entry->time) && is_clock(entry->count.event) &&
	       same_counter(entry, first);
}

int run_add_line(struct open_run *run, const struct line *line)
{
	struct tallies *tallies = &run->stat->tallies;
	struct entry entry = { line->time, line->scope, count_of_line(tallies, line),
			       line->cpus_used };

	entry.scope.comm = tallies_string(tallies, *line->comm ? line->comm : NULL);
	entry.scope.cgroup = tallies_string(tallies, *line->cgroup ? line->cgroup : NULL);
	if (starts_another_run(run, &entry) && run_end(run) < 0)
		return -ENOMEM;
	return vec_push(&run->entries, entry);
}

/* Gives the tallies from @first on their length, from what the period's own lines say. */
static void find_duration(struct tallies *tallies, size_t first, const struct entry *entries,
			  size_t count)
{
	double seconds = NAN;
	bool estimated = false;

	for (const struct entry *entry = entries; entry < entries + count; entry++) {
		if (!value_present(entry->count.value))
			continue;
		if (text_after(entry->count.event, "duration_time")) {
			seconds = entry->count.value.number / 1e9;
			estimated = false;
		} else if (isnan(seconds) && entry->cpus_used >= FEWEST_CPUS_USED) {
			seconds = entry->count.value.number / 1e3 / entry->cpus_used;
			estimated = true;
		}
	}
	for (size_t i = first; i < tallies->len; i++) {
		tallies->at[i].seconds = seconds;
		tallies->at[i].seconds_estimated = estimated;
	}
}

static int64_t number_scope(struct intern *scopes, const struct scope *scope)
{
	const uint64_t key[] = { (uintptr_t)scope->cgroup, (uint64_t)scope->cpu,
				 (uint64_t)scope->socket,  (uint64_t)scope->die,
				 (uint64_t)scope->core,	   (uint64_t)scope->node,
				 (uint64_t)scope->tid };

	return intern_bytes(scopes, key, sizeof(key));
}

static bool is_of_whole_cpus(const struct perf_stat_run *run, const struct scope *scope)
{
	const char *target = run->target ?: "";

	if (scope->cgroup || scope->split == SPLIT_THREAD)
		return false;
	return scope->split != SPLIT_NONE || text_equal(target, "system wide") ||
	       text_after(target, "CPU(s) ");
}

/* A tally for each scope, in the order in which the file first names them. */
static int add_period(struct perf_stat *stat, const struct entry *entries, size_t count,
		      double seconds)
{
	auto_call(intern_free) struct intern scopes = { 0 };
	struct tallies *tallies = &stat->tallies;
	size_t first = tallies->len;

	for (const struct entry *entry = entries; entry < entries + count; entry++) {
		int64_t number = number_scope(&scopes, &entry->scope);
		struct tally fresh = { entry->scope, stat->runs.len, entry->time, seconds };
		struct count added = entry->count;

		fresh.whole_cpus =
			is_of_whole_cpus(&stat->runs.at[stat->runs.len - 1], &entry->scope);
		if (number < 0 ||
		    (first + (size_t)number == tallies->len && vec_push(tallies, fresh) < 0))
			return -ENOMEM;

		struct tally *tally = &tallies->at[first + (size_t)number];

		tally->scope.cpus = max_of(tally->scope.cpus, entry->scope.cpus);
		added.request = tally->counts.len;
		if (vec_push(&tally->counts, added) < 0)
			return -ENOMEM;
	}
	if (isnan(seconds))
		find_duration(tallies, first, entries, count);
	return 0;
}

static int add_run(struct open_run *run, const struct entry *entries, size_t count)
{
	double earlier = 0;
	int status = vec_push(&run->stat->runs, run->facts);

	for (size_t first = 0, end = 0; status == 0 && first < count; first = end) {
		double time = entries[first].time;

		do
			end++;
		while (end < count && (isnan(time) || entries[end].time == time));
		status = add_period(run->stat, entries + first, end - first,
				    isnan(time) ? run->facts.elapsed_seconds : time - earlier);
		earlier = time;
	}
	return status;
}

/*
 * The length of one run, where several were written one after another with nothing between. An
 * event may also be in a run twice, so only a list that repeats as a whole is taken for several.
 */
static size_t repeating_length(const struct open_run *run)
{
	const struct entry *entries = run->entries.at;
	size_t count = run->entries.len;

	if (run->headed || !isnan(entries[0].time))
		return count;
	for (size_t length = 1; length <= count / 2; length++) {
		size_t i = length;

		while (count % length == 0 && i < count &&
		       same_counter(&entries[i], &entries[i - length]))
			i++;
		if (i == count)
			return length;
	}
	return count;
}

int run_end(struct open_run *run)
{
	size_t length = run->entries.len ? repeating_length(run) : 0;
	int status = 0;

	for (size_t first = 0; status == 0 && first < run->entries.len; first += length)
		status = add_run(run, run->entries.at + first, length);
	run->entries.len = 0;
	run->headed = false;
	run->facts = (struct perf_stat_run){ NULL, NAN, NAN, NAN, NAN };
	return status;
}
