#include "analysis/memory/sharing/contention.h"

#define LEAST_OVERLAPS 5

/* For code that contends a little on many lines. */
#define LEAST_SCATTERED_LINES 6
#define LEAST_SCATTERED_OVERLAPS 12
#define MOST_PERCENT_ON_ONE 40
#define LEAST_FALSE_WEIGHT 8
#define MOST_STRAY_PERCENT 5

/* A reader with fewer samples than this share of a write to the same place only looks on. */
#define ONLOOKER_PERCENT 5

/* Who used a byte: nobody, one thread by its id, or several. */
#define NOBODY 0
#define SEVERAL (-1)

struct byte_use {
	int32_t user, writer;
};

static void add_user(int32_t *users, int32_t tid)
{
	*users = *users == NOBODY || *users == tid ? tid : SEVERAL;
}

/* The idle task has id 0. */
static int32_t user_of(const struct touch *touch)
{
	return touch->thread->tid > 0 ? touch->thread->tid : INT32_MAX;
}

static uint32_t end_of(const struct lines_seen *seen, const struct touch *touch)
{
	return min_of(touch_offset(seen, touch) + max_of(touch_size(touch), 1U), seen->size);
}

static bool shares_bytes(const struct lines_seen *seen, const struct touch *touch,
			 const struct byte_use *bytes)
{
	for (uint32_t at = touch_offset(seen, touch); at < end_of(seen, touch); at++)
		if (bytes[at].user == SEVERAL && bytes[at].writer != NOBODY)
			return true;
	return false;
}

/* Sets the samples of the busiest write at each offset, where several threads write the line. */
static void count_writes(const struct lines_seen *seen, const struct line *line, uint32_t *most)
{
	int32_t writers = NOBODY;

	for_each_touch(touch, seen, line)
		if (memory_op_writes(touch->op))
			add_user(&writers, user_of(touch));
	for_each_touch(touch, seen, line)
		if (writers == SEVERAL && memory_op_writes(touch->op))
			most[touch_offset(seen, touch)] =
				max_of(most[touch_offset(seen, touch)], touch->samples);
}

/* A thread that now and then sums up the others' counters does not make their fight a true one. */
static bool looks_on(const struct lines_seen *seen, const struct touch *touch, const uint32_t *most)
{
	return !memory_op_writes(touch->op) &&
	       (double)ONLOOKER_PERCENT * most[touch_offset(seen, touch)] > 100.0 * touch->samples;
}

/*
 * Samples that wander over a line seldom meet, so a touch says that a thread keeps to its own bytes
 * only from its second sample on. Gives who used the line as a whole.
 */
static struct byte_use weigh(const struct lines_seen *seen, struct contended_line *found)
{
	struct byte_use bytes[MEMORY_LINE_SIZE_LIMIT], all = { NOBODY, NOBODY };
	uint32_t most_writes[MEMORY_LINE_SIZE_LIMIT] = { 0 };

	count_writes(seen, found->line, most_writes);
	memset(bytes, 0, seen->size * sizeof(*bytes));
	for_each_touch(touch, seen, found->line) {
		/*
		 * A thread that only set the line up is no party, but too few overlaps cannot tell.
		 */
		if ((found->firm && !touch_weight(seen, touch)) ||
		    looks_on(seen, touch, most_writes))
			continue;
		for (uint32_t at = touch_offset(seen, touch); at < end_of(seen, touch); at++) {
			add_user(&bytes[at].user, user_of(touch));
			if (memory_op_writes(touch->op))
				add_user(&bytes[at].writer, user_of(touch));
		}
		add_user(&all.user, user_of(touch));
		if (memory_op_writes(touch->op))
			add_user(&all.writer, user_of(touch));
	}
	for_each_touch(touch, seen, found->line) {
		if (found->firm && !touch_weight(seen, touch))
			continue;
		if (shares_bytes(seen, touch, bytes))
			found->true_weight += touch->samples;
		else
			found->false_weight += touch->samples - 1;
	}
	return all;
}

/* Threads that take turns overlap at the hand-over, but then do not come back to the line. */
static bool takes_turns(double returns, double expected)
{
	return 4 * returns + 1 < expected;
}

static void count(const struct lines_seen *seen, struct contended_line *found)
{
	const struct access_source *source = &seen->study->source;
	const struct line_history *history = &found->line->history;
	double time = 0;

	for_each_touch(touch, seen, found->line) {
		uint32_t weight = touch_weight(seen, touch);

		if (weight > touch_weight(seen, found->busiest))
			found->busiest = touch;
		found->samples += weight;
		time += study_time_percent(seen->study, touch->sighting.site, weight);
	}
	if (contention_by_transfers(seen)) {
		found->samples = history->transfers;
		found->percent = percent_of(history->transfers, (double)seen->transfers);
	} else {
		found->percent =
			percent_of((double)found->samples,
				   (double)(access_source_is_precise(source) ? source->accesses :
									       source->time.all));
	}
	if (source->time.all)
		found->cost = time;
	else if (seen->latency && history->latency)
		found->cost = percent_of((double)history->latency, (double)seen->latency);
	else
		found->cost = percent_of((double)found->samples, (double)source->accesses);
}

static const void *function_of(const struct access_site *site)
{
	struct binary *binary = site->module ? site->module->binary : NULL;

	return (binary ? (const void *)binary_function(binary, site->place) : NULL) ?: site;
}

static bool assess(const struct lines_seen *seen, const struct line *line,
		   struct contended_line *found)
{
	const struct line_history *history = &line->history;
	bool by_transfers = contention_by_transfers(seen);

	if (by_transfers ? !history->transfers : !history->overlaps)
		return false;
	*found = (struct contended_line){
		line, &seen->touches.at[line->touches - 1],
		.firm = by_transfers || (history->overlaps >= LEAST_OVERLAPS &&
					 !takes_turns(history->returns, history->expected_returns))
	};

	struct byte_use all = weigh(seen, found);

	/* Cores also hand each other lines that nobody writes. */
	if (all.writer == NOBODY && !history->modified)
		return false;
	count(seen, found);
	found->function = function_of(found->busiest->sighting.site);
	if (all.user == SEVERAL && all.writer != NOBODY)
		found->kind = found->true_weight && found->true_weight >= found->false_weight ?
				      SHARING_TRUE :
				      SHARING_FALSE;
	return true;
}

/* The @count lines at @first are those of one function. */
static void look_for_scatter(const struct lines_seen *seen, struct contended_line *first,
			     size_t count)
{
	double overlaps = 0, returns = 0, expected = 0, repeats = 0;
	double samples = 0, most = 0, false_weight = 0, true_weight = 0;

	for (const struct contended_line *found = first; found < first + count; found++) {
		overlaps += found->line->history.overlaps;
		returns += found->line->history.returns;
		expected += found->line->history.expected_returns;
		repeats += found->line->history.repeats;
		samples += (double)found->samples;
		most = max_of(most, (double)found->samples);
		false_weight += (double)found->false_weight;
		true_weight += (double)found->true_weight;
	}
	if (count < LEAST_SCATTERED_LINES || percent_of(most, samples) > MOST_PERCENT_ON_ONE)
		return;
	/* Among many lines, a few returns can be missing by chance. One instruction is surer. */
	if (!contention_by_transfers(seen) &&
	    (overlaps < LEAST_SCATTERED_OVERLAPS ||
	     (takes_turns(returns, expected) && takes_turns(repeats, overlaps))))
		return;

	bool is_true = percent_of(true_weight, true_weight + false_weight) > MOST_STRAY_PERCENT;

	if (!is_true && false_weight < LEAST_FALSE_WEIGHT)
		return;
	for (struct contended_line *found = first; found < first + count; found++) {
		found->scattered = true;
		/* A line with little evidence of its own is taken to be like the others. */
		if (!found->firm || (is_true && found->false_weight < LEAST_FALSE_WEIGHT))
			found->kind = is_true ? SHARING_TRUE : SHARING_FALSE;
	}
}

static int compare_functions(const void *a, const void *b)
{
	return compare_numbers((uintptr_t)((const struct contended_line *)a)->function,
			       (uintptr_t)((const struct contended_line *)b)->function);
}

static int compare_samples(const void *left, const void *right)
{
	const struct contended_line *a = left, *b = right;

	return compare_numbers(b->samples, a->samples) ?: compare_numbers(a->line, b->line);
}

int contention_find_lines(const struct lines_seen *seen, struct contended_lines *found)
{
	struct contended_line one;
	size_t kept = 0;

	vec_for_each(line, &seen->lines)
		if (assess(seen, line, &one) && vec_push(found, one) < 0)
			return -ENOMEM;
	vec_sort(found, compare_functions);
	for (size_t first = 0, end = 0; first < found->len; first = end) {
		while (end < found->len && found->at[end].function == found->at[first].function)
			end++;
		look_for_scatter(seen, found->at + first, end - first);
	}
	vec_for_each(line, found)
		if (line->firm || line->scattered)
			found->at[kept++] = *line;
	found->len = kept;
	vec_sort(found, compare_samples);
	return 0;
}
