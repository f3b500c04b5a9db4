/* The handles of tacho.h. */
#include <math.h>

#include "base/error.h"
#include "count/guest.h"
#include "count/meter.h"
#include "count/page.h"

#define KNOWN_FLAGS (TACHO_INHERIT | TACHO_REQUIRE_ALL | TACHO_NO_FAST_READS)
#define FIRST_OPTS_SIZE (offsetof(struct tacho_counters_opts, flags) + sizeof(uint64_t))
#define LARGEST_OPTS_SIZE 4096
#define NO_THREAD UINT64_MAX

/* All that a read needs for as long as the event stays on its counter. */
struct shortcut {
	const struct perf_event_mmap_page *page; /* NULL ends a list */
	struct tacho_count *count;
	struct tacho_counters *counters; /* which saves the read a register */
	uint64_t start, start_missed_ns;
	struct page_view view;
};

struct tacho_counters {
	uint64_t shortcut_thread;   /* the one that may take the shortcuts now, or NO_THREAD */
	struct shortcut *shortcuts; /* NULL unless every slot has one */
	bool running;
	struct event_list list;
	struct meter meter;
	struct reading *before, *after; /* a reading for each slot */
	struct reading *difference;	/* and for each column */
	struct tacho_count *counts;
};

static void set_count(struct tacho_count *count, const struct column *column,
		      struct reading reading)
{
	static const enum tacho_quality qualities[] = {
		[QUALITY_MEASURED] = TACHO_MEASURED,
		[QUALITY_SCALED] = TACHO_SCALED,
		[QUALITY_NOT_COUNTED] = TACHO_NOT_COUNTED,
		[QUALITY_UNSUPPORTED] = TACHO_UNSUPPORTED,
	};
	struct value value = column_value(column, reading);

	count->quality = qualities[value.quality];
	count->value = value_present(value) ? value.number : NAN;
	count->raw = value_present(value) ? reading.raw : 0;
	count->running_percent = value_present(value) ? reading_running_percent(reading) : 0;
}

static void set_all_counts(struct tacho_counters *counters, struct reading reading)
{
	for (size_t i = 0; i < counters->meter.columns.len; i++)
		set_count(&counters->counts[i], &counters->meter.columns.at[i], reading);
}

static void halt(struct tacho_counters *counters)
{
	counters->running = false;
	counters->shortcut_thread = NO_THREAD;
}

static void forget_counts(struct tacho_counters *counters)
{
	halt(counters);
	set_all_counts(counters, (struct reading){ .enabled_ns = 1 });
}

static int check_process(const struct tacho_counters *counters)
{
	return guest_is_ancestor(counters->meter.thread) ? -ECHILD : 0;
}

/* A view whose event has missed time since the start must not be used, so it gets an odd lock. */
static bool renew_view(struct shortcut *shortcut)
{
	if (page_look(shortcut->page, &shortcut->view) &&
	    shortcut->view.missed_ns == shortcut->start_missed_ns)
		return true;
	shortcut->view.lock |= 1;
	return false;
}

/* Not inlined, here and below, so that calibrate() pays what the user does. */
__attribute__((noinline)) int tacho_counters_start(struct tacho_counters *counters)
{
	KEEP_ERRNO;

	set_all_counts(counters, (struct reading){ 0 });

	int status =
		check_process(counters) ?: meter_read_before(&counters->meter, counters->before);

	if (status < 0) {
		forget_counts(counters);
		return status;
	}
	counters->running = true;
	if (!counters->shortcuts)
		return 0;
	for (size_t i = 0; i < counters->meter.slots.len; i++) {
		struct reading start = counters->before[i];

		counters->shortcuts[i].start = start.raw;
		counters->shortcuts[i].start_missed_ns = start.enabled_ns - start.running_ns;
		renew_view(&counters->shortcuts[i]);
	}
	counters->shortcut_thread = counters->meter.thread;
	return 0;
}

__attribute__((noinline)) static int read_meter(struct tacho_counters *counters)
{
	const struct meter *meter = &counters->meter;
	KEEP_ERRNO;

	if (!counters->running)
		return 0;

	int status = check_process(counters) ?: meter_read_after(meter, counters->after);

	if (status < 0) {
		forget_counts(counters);
		return status;
	}
	meter_difference(meter, counters->before, counters->after, counters->difference);
	for (size_t i = 0; i < meter->columns.len; i++)
		set_count(&counters->counts[i], &meter->columns.at[i], counters->difference[i]);
	return 0;
}

/* An event that has missed no time since the start needs no scaling, and so no clock. */
static inline bool take_shortcut(const struct shortcut *shortcut)
{
	uint64_t now;

	if (!page_read_viewed(shortcut->page, &shortcut->view, &now))
		return false;
	shortcut->count->raw = now - shortcut->start;
	shortcut->count->value = (double)(int64_t)(now - shortcut->start);
	return true;
}

__attribute__((noinline)) static int read_pages_anew(struct tacho_counters *counters)
{
	for (struct shortcut *shortcut = counters->shortcuts; shortcut->page; shortcut++) {
		do {
			if (!renew_view(shortcut))
				return read_meter(counters);
		} while (!take_shortcut(shortcut));
	}
	return 0;
}

int tacho_counters_read(struct tacho_counters *counters)
{
	const struct shortcut *shortcut = counters->shortcuts;

	if (counters->shortcut_thread != guest_thread)
		return read_meter(counters);
	do {
		if (!take_shortcut(shortcut))
			return read_pages_anew(shortcut->counters);
	} while ((++shortcut)->page);
	return 0;
}

__attribute__((noinline)) int tacho_counters_stop(struct tacho_counters *counters)
{
	/* Always anew, so that its own instructions are the same each time. */
	int status = counters->shortcut_thread == guest_thread ? read_pages_anew(counters) :
								 read_meter(counters);

	halt(counters);
	return status;
}

const struct tacho_count *tacho_counters_get(const struct tacho_counters *counters, size_t index)
{
	return index < counters->meter.columns.len ? &counters->counts[index] : NULL;
}

void tacho_counters_close(struct tacho_counters *counters)
{
	KEEP_ERRNO;
	FORBID_CANCELLATION;

	if (!counters)
		return;
	meter_close(&counters->meter);
	event_list_free(&counters->list);
	free(counters->shortcuts);
	free(counters->before);
	free(counters->counts);
	free(counters);
}

DEFINE_RELEASE(struct tacho_counters, tacho_counters_close)

/* The program may have been built against an older or a newer header. */
static int copy_options(const struct tacho_counters_opts *given, struct tacho_counters_opts *opts,
			struct tacho_error *err)
{
	if (given->size < FIRST_OPTS_SIZE || given->size > LARGEST_OPTS_SIZE) {
		error_describe(err, EINVAL, "the options' size is %zu", given->size);
		error_remedy(err, "set .size = sizeof(struct tacho_counters_opts)");
		return -EINVAL;
	}
	memcpy(opts, given, min_of(given->size, sizeof(*opts)));

	bool unknown = opts->flags & ~(uint64_t)KNOWN_FLAGS;

	for (size_t i = sizeof(*opts); i < given->size; i++)
		unknown |= ((const char *)given)[i] != 0;
	if (!unknown)
		return 0;
	error_describe(err, ENOTSUP, "libtacho " TACHO_VERSION " does not know one of the options");
	error_remedy(err, "use a newer libtacho, or leave the option zero");
	return -ENOTSUP;
}

static int check_columns(const struct columns *columns, bool require_all, struct tacho_error *err)
{
	const struct column *refused = NULL;
	bool any_counted = false;

	vec_for_each(column, columns) {
		any_counted |= !column->error;
		if (column->error && !refused)
			refused = column;
	}
	if (!refused || (any_counted && !require_all))
		return 0;
	if (err)
		*err = *refused->error;
	error_context(err, "cannot count %s", refused->event->name);
	return -refused->error->code;
}

static bool has_shortcuts(const struct meter *meter)
{
	vec_for_each(slot, &meter->slots) {
		const struct column *column = &meter->columns.at[slot->column];

		if (!slot->page || slot->joins || column->error || column->event->scale != 1)
			return false;
	}
	return true;
}

static int add_shortcuts(struct tacho_counters *counters)
{
	const struct meter *meter = &counters->meter;

	counters->shortcuts = guest_allocate((meter->slots.len + 1) * sizeof(struct shortcut));
	if (!counters->shortcuts)
		return -ENOMEM;
	for (size_t i = 0; i < meter->slots.len; i++)
		counters->shortcuts[i] =
			(struct shortcut){ meter->slots.at[i].page,
					   &counters->counts[meter->slots.at[i].column], counters };
	return 0;
}

static int add_counts(struct tacho_counters *counters)
{
	const struct meter *meter = &counters->meter;
	size_t slots = meter->slots.len, columns = meter->columns.len;

	counters->before = guest_allocate((2 * slots + columns) * sizeof(struct reading));
	counters->counts = guest_allocate(columns * sizeof(struct tacho_count));
	if (!counters->before || !counters->counts)
		return -ENOMEM;
	counters->after = counters->before + slots;
	counters->difference = counters->after + slots;
	for (size_t i = 0; i < columns; i++) {
		const struct column *column = &meter->columns.at[i];

		counters->counts[i] = (struct tacho_count){ .event = column->event->name,
							    .unit = column->event->unit ?: "",
							    .overhead = NAN,
							    .covers = column->covers,
							    .error = column->error };
	}
	/* On a hybrid CPU, the type of core that the thread is not on needs a system call. */
	vec_for_each(slot, &meter->slots)
		counters->counts[slot->column].fast = slot->page && !slot->joins;
	return has_shortcuts(meter) ? add_shortcuts(counters) : 0;
}

static void calibrate(struct tacho_counters *counters)
{
	for (int round = 0; round < METER_CALIBRATIONS; round++) {
		tacho_counters_start(counters);
		tacho_counters_stop(counters);
		for (size_t i = 0; i < counters->meter.columns.len; i++)
			if (counters->counts[i].quality == TACHO_MEASURED)
				counters->counts[i].overhead = fmin(counters->counts[i].overhead,
								    counters->counts[i].value);
	}
	forget_counts(counters);
}

static int open_counters(struct tacho_counters *counters, const struct tacho_counters_opts *opts,
			 struct tacho_error *err)
{
	int status = event_list_parse(&counters->list, opts->events ?: METER_DEFAULT_EVENTS, err);

	if (status < 0)
		return status;
	if (meter_open(&counters->meter, &counters->list, opts->flags) < 0)
		return error_no_memory(err);
	status = check_columns(&counters->meter.columns, opts->flags & TACHO_REQUIRE_ALL, err);
	if (status < 0)
		return status;
	if (add_counts(counters) < 0)
		return error_no_memory(err);
	halt(counters);
	calibrate(counters);
	return 0;
}

int tacho_counters_open(const struct tacho_counters_opts *opts, struct tacho_counters **counters,
			struct tacho_error *err)
{
	KEEP_ERRNO;
	FORBID_CANCELLATION;
	auto_release(tacho_counters_close) struct tacho_counters *made = calloc(1, sizeof(*made));
	struct tacho_counters_opts known = { 0 };
	int status = opts ? copy_options(opts, &known, err) : 0;

	if (status == 0)
		status = made ? open_counters(made, &known, err) : error_no_memory(err);
	*counters = status < 0 ? NULL : take_pointer(made);
	return status;
}
