#include "capture/tally.h"

#include <string.h>

#include "event/generic.h"

void tallies_free(struct tallies *tallies)
{
	vec_for_each(tally, tallies)
		vec_free(&tally->counts);
	vec_free(tallies);
	intern_free(&tallies->strings);
}

const char *tallies_string(struct tallies *tallies, const char *text)
{
	return text ? intern_string(&tallies->strings, text) ?: "" : NULL;
}

int scope_compare(const struct scope *a, const struct scope *b)
{
	return strcmp(a->cgroup ?: "", b->cgroup ?: "") ?:
		       compare_numbers(a->node, b->node)     ?:
		       compare_numbers(a->socket, b->socket) ?:
		       compare_numbers(a->die, b->die)	     ?:
		       compare_numbers(a->core, b->core)     ?:
		       compare_numbers(a->cpu, b->cpu)	     ?:
							       compare_numbers(a->tid, b->tid);
}

void tally_substitute(struct tally *tally, const char *event, struct value value,
		      const char *source)
{
	struct generic_event wanted, named;

	if (!value_present(value) || !generic_event_find(event, &wanted))
		return;
	vec_for_each(count, &tally->counts) {
		if (value_present(count->value) || !generic_event_find(count->event, &named) ||
		    named.type != wanted.type || named.config != wanted.config)
			continue;
		count->value = (struct value){ value.number, count->value.unit, value.quality };
		count->source = source;
		count->running_percent = 100;
		count->user_only = false;
		/* The cause of the refusal is then why it is only an estimate. */
		if (value.quality != QUALITY_ESTIMATED || wanted.type != PERF_TYPE_SOFTWARE)
			count->gap = (struct gap){ 0 };
	}
}

static void label_place(const struct scope *scope, struct row *row)
{
	enum split split = scope->split;

	if (split == SPLIT_NODE)
		row_set_integer(row, "node", scope->node);
	else
		row_set_integer(row, "socket", scope->socket);
	if (split == SPLIT_DIE || split == SPLIT_CORE)
		row_set_integer(row, "die", scope->die);
	if (split == SPLIT_CORE)
		row_set_integer(row, "core", scope->core);
	row_set_integer(row, "cpus", scope->cpus);
}

void tally_label_row(const struct tally *tally, struct row *row)
{
	const struct scope *scope = &tally->scope;

	if (tally->run)
		row_set_count(row, "run", tally->run);
	if (!isnan(tally->time))
		row_set_real(row, "time", tally->time);
	if (scope->cgroup)
		row_set_text(row, "cgroup", scope->cgroup);
	if (scope->split == SPLIT_CPU) {
		row_set_integer(row, "cpu", scope->cpu);
	} else if (scope->split == SPLIT_THREAD) {
		if (scope->tid)
			row_set_integer(row, "tid", scope->tid);
		row_set_text(row, "comm", scope->comm);
	} else if (scope->split != SPLIT_NONE) {
		label_place(scope, row);
	}
}
