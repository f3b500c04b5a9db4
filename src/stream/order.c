#include "stream/order.h"

#include "base/error.h"
#include "stream/shape.h"

/* What is held before each record's bytes. */
struct prefix {
	uint64_t time;
	uint32_t event;
} __attribute__((packed));

int order_add(struct order *order, const struct record *record, const struct record_sink *sink,
	      struct tacho_error *err)
{
	if (!record_time_known(record->time))
		return sink->take(sink->context, record, err);
	return order_add_encoded(order, record->encoded, record->event, record->time, sink, err);
}

int order_add_encoded(struct order *order, struct span encoded, uint32_t event, uint64_t time,
		      const struct record_sink *sink, struct tacho_error *err)
{
	size_t at = order->held.len;
	size_t size = sizeof(struct prefix) + encoded.size;

	if (at + size > order->held.cap && vec_reserve(&order->held, at + size) < 0)
		return error_no_memory(err);
	if ((order->runs.len == 0 || time < order->last_time) &&
	    vec_push(&order->runs, (struct order_run){ .at = at, .time = time }) < 0)
		return error_no_memory(err);

	struct prefix *prefix = (void *)(order->held.at + at);

	prefix->time = time;
	prefix->event = event;
	memcpy(prefix + 1, encoded.bytes, encoded.size);
	order->held.len += size;
	order->runs.at[order->runs.len - 1].end = order->held.len;
	order->last_time = time;
	order->latest_time = max_of(order->latest_time, time);
	order->round_size += size;
	return order->round_size < ORDER_ROUND_LIMIT ? 0 : order_end_round(order, sink, err);
}

static bool comes_before(const struct order_run *a, const struct order_run *b)
{
	return a->time != b->time ? a->time < b->time : a->at < b->at;
}

/* While records are released, the runs form a heap with the earliest on top. */
static inline void sift_down(struct order *order, size_t at)
{
	struct order_run *runs = order->runs.at;

	for (size_t child; (child = 2 * at + 1) < order->runs.len; at = child) {
		if (child + 1 < order->runs.len && comes_before(&runs[child + 1], &runs[child]))
			child++;
		if (!comes_before(&runs[child], &runs[at]))
			return;

		struct order_run parent = runs[at];

		runs[at] = runs[child];
		runs[child] = parent;
	}
}

static int release_earliest(struct order *order, struct record *record,
			    const struct record_sink *sink, struct tacho_error *err)
{
	struct order_run *run = order->runs.at;
	const struct prefix *prefix = (const void *)(order->held.at + run->at);
	const void *bytes = prefix + 1;
	struct perf_event_header header;

	memcpy(&header, bytes, sizeof(header));
	run->at += sizeof(struct prefix) + header.size;
	if (run->at < run->end)
		memcpy(&run->time, order->held.at + run->at, sizeof(run->time));
	else
		*run = order->runs.at[--order->runs.len];
	sift_down(order, 0);
	shape_decode(&order->shape, order->recording, prefix->event,
		     (struct span){ bytes, header.size }, record);
	return sink->take(sink->context, record, err);
}

static int compare_places(const void *a, const void *b)
{
	return compare_numbers(((const struct order_run *)a)->at,
			       ((const struct order_run *)b)->at);
}

static void close_gaps(struct order *order)
{
	order->held.len = 0;
	vec_sort(&order->runs, compare_places);
	vec_for_each(run, &order->runs) {
		size_t size = run->end - run->at;

		memmove(order->held.at + order->held.len, order->held.at + run->at, size);
		run->at = order->held.len;
		run->end = order->held.len += size;
	}
	order->last_time = UINT64_MAX; /* the next record starts a run */
}

int order_end_round(struct order *order, const struct record_sink *sink, struct tacho_error *err)
{
	struct record record = { 0 };
	int status = 0;

	for (size_t i = order->runs.len / 2; i-- > 0;)
		sift_down(order, i);
	while (status == 0 && order->runs.len && order->runs.at[0].time <= order->safe_time)
		status = release_earliest(order, &record, sink, err);
	close_gaps(order);
	order->safe_time = order->latest_time;
	order->round_size = 0;
	return status;
}

int order_flush(struct order *order, const struct record_sink *sink, struct tacho_error *err)
{
	order->safe_time = UINT64_MAX;
	return order_end_round(order, sink, err);
}

void order_free(struct order *order)
{
	vec_free(&order->held);
	vec_free(&order->runs);
}
