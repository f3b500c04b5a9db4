#include "render/export/prometheus.h"

#include "result/result.h"

/* The machine's series, or the cgroups': a sum over one name then counts nothing twice. */
struct family {
	const struct board *board;
	const char *prefix;
	bool cgroups;
	FILE *out;
};

static void write_header(FILE *out, const char *prefix, const char *name, const char *suffix,
			 const char *about)
{
	fprintf(out, "# HELP %s%s%s %s.\n# TYPE %s%s%s %s\n", prefix, name, suffix, about, prefix,
		name, suffix, *suffix ? "counter" : "gauge");
}

/* @value is printable, so it has no newline. @before is '{' for the first label, and then ','. */
static void write_label(FILE *out, char *before, const char *name, const char *value)
{
	fprintf(out, "%c%s=\"", *before, name);
	for (; *value; value++) {
		if (*value == '"' || *value == '\\')
			fputc('\\', out);
		fputc(*value, out);
	}
	fputc('"', out);
	*before = ',';
}

/* Ends the line that has the series' name. @counter may be NULL. */
static void write_sample(FILE *out, const struct part *part, const char *counter, double number,
			 bool fractional)
{
	char before = '{';

	if (part->level == LEVEL_CORE)
		write_label(out, &before, "socket", part->parent->name);
	if (part->level != LEVEL_MACHINE)
		write_label(out, &before, level_name(part->level), part->name);
	if (counter)
		write_label(out, &before, "counter", counter);
	fprintf(out, "%s %.*f\n", before == ',' ? "}" : "", fractional ? 6 : 0, number);
}

static bool is_within(const struct part *part, const struct part *whole)
{
	if (whole->level == LEVEL_MACHINE)
		return part->level != LEVEL_CGROUP;
	return part == whole || part->parent == whole;
}

/*
 * All that was counted in @whole and below. A series is left out while it is not being counted,
 * as a flat one would read as a rate of 0; and so is a sum that lacks a type of core.
 */
static struct amount total_within(const struct board *board, const struct part *whole,
				  enum quantity quantity)
{
	struct amount total = { 0 };
	bool complete = whole->summed.of[quantity].present;

	if (whole->level == LEVEL_CGROUP)
		return complete ? whole->total.of[quantity] : total;
	vec_for_each(each, &board->parts) {
		const struct part *part = *each;

		if (!is_within(part, whole))
			continue;
		amount_add(&total, part->total.of[quantity]);
		if (quantity_is_core(quantity) && part->latest.of[CYCLES].present)
			complete &= part->latest.of[quantity].present;
	}
	total.present = complete;
	return total;
}

static void write_quantity(const struct family *family, enum level level, enum quantity quantity)
{
	const struct quantity_spec *spec = &quantity_specs[quantity];
	bool has_header = false;

	vec_for_each(each, &family->board->parts) {
		const struct part *part = *each;
		struct amount total = part->total.of[quantity];

		if (family->cgroups ? part->level != LEVEL_CGROUP : part->level > level)
			continue;
		total.present = part->latest.of[quantity].present;
		if (part->level == level && level < LEVEL_CORE)
			total = total_within(family->board, part, quantity);
		if (!total.present)
			continue;
		if (!has_header)
			write_header(family->out, family->prefix, spec->name, "_total",
				     spec->about);
		has_header = true;
		fprintf(family->out, "%s%s_total", family->prefix, spec->name);
		write_sample(family->out, part, NULL, total.number, spec->fractional);
	}
}

static void write_times(const struct family *family, bool running)
{
	const char *name = running ? "time_running_seconds" : "time_enabled_seconds";

	write_header(family->out, family->prefix, name, "_total",
		     running ? "Time for which a counter's events were counted, summed over CPUs" :
			       "Time to which a counter has been scaled, summed over CPUs");
	vec_for_each(each, &family->board->parts) {
		const struct part *part = *each;

		if (part->level != (family->cgroups ? LEVEL_CGROUP : LEVEL_MACHINE))
			continue;
		for (enum quantity i = 0; i < QUANTITIES; i++) {
			struct amount total = total_within(family->board, part, i);

			if (!(total.enabled_seconds > 0))
				continue;
			fprintf(family->out, "%s%s_total", family->prefix, name);
			write_sample(family->out, part, quantity_specs[i].name,
				     running ? total.running_seconds : total.enabled_seconds, true);
		}
	}
}

static void write_family(const struct family *family, enum level level)
{
	for (enum quantity i = 0; i < QUANTITIES; i++)
		write_quantity(family, level, i);
	write_times(family, false);
	write_times(family, true);
}

static void write_info(const struct board *board, FILE *out)
{
	static const char *const keys[][2] = {
		{ "machine", "cpu_id" },
		{ "machine", "cpu_name" },
		{ "run", "target" },
	};
	char before = '{';

	write_header(out, "tacho_", "info", "", "What is measured, and by which release");
	fputs("tacho_info", out);
	write_label(out, &before, "version", tacho_version());
	for (size_t i = 0; i < ARRAY_SIZE(keys); i++) {
		const struct row *row = row_find_child(result_top(board->facts), keys[i][0]);
		auto_free char *value = board_printable(row_text(row, keys[i][1]) ?: "");

		write_label(out, &before, keys[i][1], value ?: "");
	}
	write_label(out, &before, "mode", board->user_only ? "user" : "all");
	fputs("} 1\n", out);
}

static void write_availability(const struct board *board, FILE *out)
{
	const struct part *machine = board_machine(board);

	write_header(out, "tacho_", "available", "",
		     "1 if the counter was measured in the last interval");
	for (enum quantity i = 0; i < QUANTITIES; i++) {
		fputs("tacho_available", out);
		write_sample(out, machine, quantity_specs[i].name, machine->summed.of[i].present,
			     false);
	}
}

static void write_estimates(const struct board *board, FILE *out)
{
	const struct part *machine = board_machine(board);

	write_header(out, "tacho_", "estimated", "",
		     "1 if the counter's last interval was an estimate");
	for (enum quantity i = 0; i < QUANTITIES; i++) {
		if (machine->summed.of[i].quality != QUALITY_ESTIMATED)
			continue;
		fputs("tacho_estimated", out);
		write_sample(out, machine, quantity_specs[i].name, 1, false);
	}
}

void prometheus_write(const struct board *board, enum level level, FILE *out)
{
	write_info(board, out);
	write_header(out, "tacho_", "counted_seconds", "_total",
		     "Wall time that the counters cover");
	fprintf(out, "tacho_counted_seconds_total %.6f\n", board->seconds);
	if (!board->ticks)
		return;
	write_availability(board, out);
	write_estimates(board, out);
	write_family(&(struct family){ board, "tacho_", false, out }, level);
	if (!board->per_cgroup)
		return;
	write_header(out, "tacho_", "cgroups_left_out", "",
		     "Cgroups beyond the limit, not counted");
	fprintf(out, "tacho_cgroups_left_out %zu\n", board->cgroups_left_out);
	write_family(&(struct family){ board, "tacho_cgroup_", true, out }, LEVEL_CGROUP);
}
