#include "count/calls.h"

#include <math.h>

#include "host/access.h"

static unsigned int modes_of(const struct event *event)
{
	/* The clocks run on in the kernel, whatever is asked of them. */
	if (event_is_clock(event))
		return TACHO_COVERS_USER | TACHO_COVERS_KERNEL;
	return (event->attr.exclude_user ? 0 : TACHO_COVERS_USER) |
	       (event->attr.exclude_kernel ? 0 : TACHO_COVERS_KERNEL);
}

int columns_of(const struct event_list *list, bool inherit, struct columns *columns)
{
	if (!vec_extend(columns, list->requests))
		return -ENOMEM;
	vec_for_each(event, &list->events)
		if (!columns->at[event->request].event)
			columns->at[event->request] = (struct column){
				event, modes_of(event) | (inherit ? TACHO_COVERS_CHILDREN : 0),
				.overhead = NAN
			};
	return 0;
}

void columns_free(struct columns *columns)
{
	vec_for_each(column, columns)
		free(column->error);
	vec_free(columns);
}

void column_opened(struct column *column, const struct event *opened)
{
	column->covers &= modes_of(opened) | TACHO_COVERS_CHILDREN;
	column->kernel_denied |= opened->kernel_denied && !event_is_clock(opened);
}

int column_refuse(struct column *column, const struct tacho_error *why)
{
	if (column->error)
		return 0;
	column->error = malloc(sizeof(*why));
	if (!column->error)
		return -ENOMEM;
	*column->error = *why;
	return 0;
}

struct value column_value(const struct column *column, struct reading reading)
{
	struct value value = reading_scale(reading);

	if (column->error)
		value.quality = QUALITY_UNSUPPORTED;
	value.number *= column->event->scale;
	value.unit = column->event->unit;
	return value;
}

static bool share_cause(const struct column *a, const struct column *b)
{
	return a->error && b->error && text_equal(a->error->message, b->error->message);
}

static void note_refusal(const struct columns *columns, const struct column *first,
			 struct result *result)
{
	const char *names = first->event->name;

	vec_for_each(column, columns) {
		if (column == first || !share_cause(column, first))
			continue;
		if (column < first)
			return;
		names = result_printf(result, "%s, %s", names, column->event->name);
	}
	result_note(result, result_printf(result, "Not counted: %s.", names), first->error->message,
		    *first->error->remedy ? first->error->remedy : NULL);
}

void columns_add_notes(const struct columns *columns, struct result *result)
{
	bool kernel_denied = false;
	struct tacho_error why;

	vec_for_each(column, columns) {
		kernel_denied |= column->kernel_denied;
		if (column->error)
			note_refusal(columns, column, result);
	}
	if (!kernel_denied)
		return;
	access_explain_perf(EACCES, ACCESS_KERNEL, 0, &why);
	result_note(result, "Regions leave out events in the kernel.", why.message, why.remedy);
}

void calls_merge(struct calls *into, const struct calls *from, size_t columns)
{
	into->outermost += from->outermost;
	into->recursive += from->recursive;
	for (size_t i = 0; i < columns; i++) {
		struct total *a = &into->totals[i];
		const struct total *b = &from->totals[i];

		if (b->whole_calls && (!a->whole_calls || b->min < a->min))
			a->min = b->min;
		a->max = max_of(a->max, b->max);
		a->whole_calls += b->whole_calls;
		a->sum = reading_add(a->sum, b->sum);
	}
}

void columns_take_overhead(struct columns *columns, const struct calls *empty)
{
	for (size_t i = 0; i < columns->len; i++) {
		struct column *column = &columns->at[i];

		if (empty->totals[i].whole_calls && !column->error)
			column->overhead = (double)empty->totals[i].min * column->event->scale;
	}
}

/* A plain count stays an integer, with all of its 64 bits. */
static void set_amount(struct row *row, const char *key, const struct column *column, uint64_t raw)
{
	if (column->event->scale == 1)
		row_set_count(row, key, raw);
	else
		row_set_real(row, key, (double)raw * column->event->scale);
}

static void set_figures(struct row *row, const struct calls *calls, const struct total *total,
			const struct column *column)
{
	struct value value = column_value(column, total->sum);

	if (!calls->outermost)
		value.quality = quality_worst(value.quality, QUALITY_NOT_COUNTED);
	row_set_value(row, value);
	if (value.quality == QUALITY_MEASURED)
		set_amount(row, "value", column, total->sum.raw);
	row_set_real(row, "running_percent",
		     column->error || !calls->outermost ? NAN :
							  reading_running_percent(total->sum));
	row_set_count(row, "calls", calls->outermost);
	row_set_count(row, "recursive_calls", calls->recursive);
	row_set_null(row, "min");
	row_set_null(row, "max");
	if (value_present(value) && total->whole_calls) {
		set_amount(row, "min", column, total->min);
		set_amount(row, "max", column, total->max);
	}
	row_set_real(row, "overhead", column->overhead);
}

static const char *modes_name(unsigned int covers)
{
	if (!(covers & TACHO_COVERS_KERNEL))
		return "user";
	return covers & TACHO_COVERS_USER ? "user+kernel" : "kernel";
}

void calls_add_rows(const struct calls *calls, const struct calls_owner *owner,
		    const struct columns *columns, struct result *result)
{
	for (size_t i = 0; i < columns->len; i++) {
		const struct column *column = &columns->at[i];
		struct row *row = table_add_row(result_table(result, "counters"));

		row_set_text(row, "region", owner->region);
		row_set_integer(row, "pid", owner->pid);
		if (owner->tid)
			row_set_integer(row, "tid", owner->tid);
		row_set_text(row, "event", column->event->name);
		set_figures(row, calls, &calls->totals[i], column);
		row_set_text(row, "covers",
			     column->covers & TACHO_COVERS_CHILDREN ? "thread+children" : "thread");
		row_set_text(row, "modes", modes_name(column->covers));
	}
}
