#include "analysis/explore/annotate.h"

#include "analysis/explore/ranking.h"
#include "base/error.h"
#include "base/nearest.h"
#include "base/text.h"

static void set_cost(struct row *row, const struct cost *cost, const struct annotation *annotation,
		     bool has_stacks)
{
	row_set_count(row, "samples", cost->self.samples);
	row_set_count(row, "period", cost->self.period);
	row_set_real(row, "percent", weight_percent(cost->self, annotation->total));
	if (!has_stacks)
		return;
	row_set_count(row, "call_samples", cost->calls.samples);
	row_set_real(row, "call_percent", weight_percent(cost->calls, annotation->total));
}

static void set_line(struct row *row, const struct annotated_line *line)
{
	row_set_text(row, "file", line ? line->file : NULL);
	if (line)
		row_set_integer(row, "line", line->line);
	else
		row_set_null(row, "line");
}

static void set_address_if_any(struct row *row, const char *key, uint64_t address)
{
	if (address)
		row_set_address(row, key, address);
	else
		row_set_null(row, key);
}

static void set_instruction(struct row *row, const struct annotation *annotation,
			    const struct annotated_instruction *instruction)
{
	row_set_address(row, "address", instruction->address);
	row_set_text(row, "text", instruction->text);
	set_address_if_any(row, "target", instruction->target);
	row_set_text(row, "target_symbol",
		     instruction->callee ? procedure_name(instruction->callee) : NULL);
	set_address_if_any(row, "loop", instruction->loop);
	set_line(row, instruction->line_index == ANNOTATION_NONE ?
			      NULL :
			      &annotation->lines.at[instruction->line_index]);
	row_set_text(row, "inlined", instruction->inlined);
}

static void add_code(struct row *function, const struct annotation *annotation, bool has_stacks)
{
	const struct procedure *procedure = annotation->procedure;

	row_set_address(function, "address",
			binary_address(procedure->module->binary, procedure->function->start));
	row_set_count(function, "size", procedure->function->size);

	struct table *source = row_table(function, "source");
	struct table *instructions = row_table(function, "instructions");

	vec_for_each(line, &annotation->lines) {
		struct row *row = table_add_row(source);

		set_line(row, line);
		row_set_text(row, "text", line->text);
		set_cost(row, &line->cost, annotation, has_stacks);
		traits_describe(&line->cost.traits, &annotation->kinds, row);
	}
	vec_for_each(instruction, &annotation->instructions) {
		struct row *row = table_add_row(instructions);

		set_instruction(row, annotation, instruction);
		set_cost(row, &instruction->cost, annotation, has_stacks);
	}
}

static bool is_named(const struct procedure *procedure, const char *symbol, bool exactly)
{
	const struct function *function = procedure->function;

	if (!function)
		return false;
	if (!exactly)
		return strstr(procedure_name(procedure), symbol);
	return text_equal(procedure_name(procedure), symbol) ||
	       (function->linkage && text_equal(function->linkage, symbol));
}

static int keep_named(struct ranking *functions, const char *symbol, struct tacho_error *err)
{
	struct nearest nearest = { .typed = symbol };
	bool exactly = false;
	size_t kept = 0;

	vec_for_each(rank, functions)
		exactly |= is_named(rank->location.procedure, symbol, true);
	vec_for_each(rank, functions) {
		nearest_offer(&nearest, procedure_name(rank->location.procedure));
		if (is_named(rank->location.procedure, symbol, exactly))
			functions->at[kept++] = *rank;
	}
	functions->len = kept;
	if (kept)
		return 0;
	error_describe(err, ENOENT, "no function named '%s' has samples", symbol);
	nearest_remedy(&nearest, "",
		       "an inlined function is part of its caller; 'tacho report' lists the names",
		       err);
	return -ENOENT;
}

static struct focus first_event(const struct hotspots *hotspots)
{
	return (struct focus){ hotspots->events.len ? hotspots->events.at[0] : NULL };
}

int annotate_add_functions(struct hotspots *hotspots, const struct annotate_options *options,
			   struct result *result, struct tacho_error *err)
{
	struct table *table = result_table(result, "functions");
	auto_vec struct ranking functions = { 0 };
	struct focus focus = first_event(hotspots);
	bool has_code = false;

	if (ranking_make(&functions, hotspots, &focus, BY_FUNCTION) < 0)
		return error_no_memory(err);
	if (options->symbol && keep_named(&functions, options->symbol, err) < 0)
		return -ENOENT;

	struct weight whole = hotspots_total(hotspots, &focus);

	vec_for_each(rank, &functions) {
		struct row *row = ranking_add_row(table, hotspots, focus.event, rank, whole);
		auto_call(annotation_free) struct annotation annotation = {
			rank->location.procedure, options->syntax
		};

		if (!annotation.procedure->function ||
		    (has_code && !options->symbol &&
		     weight_percent(rank->self, whole) < options->percent))
			continue;
		if (annotation_update(&annotation, hotspots, &focus) < 0)
			return error_no_memory(err);
		add_code(row, &annotation, hotspots->has_stacks);
		annotation_add_notes(&annotation, result);
		has_code = true;
	}
	if (hotspots->events.len > 1)
		result_note(result, result_printf(result, "only %s is shown", focus.event),
			    "the recording has samples of several events",
			    result_printf(result, "choose another, as with -e %s",
					  hotspots->events.at[1]));
	if (!options->symbol && ranking_add_notes(hotspots, focus.event, result) < 0)
		return error_no_memory(err);
	return 0;
}

int annotate_add_hottest(struct hotspots *hotspots, struct profile *profile,
			 const struct recording *recording, size_t most, struct result *result)
{
	struct table *table = result_table(result, "code");
	auto_vec struct ranking functions = { 0 };

	if (hotspots_collect(hotspots, profile, recording, 0) < 0)
		return -ENOMEM;

	struct focus focus = first_event(hotspots);
	struct weight whole = hotspots_total(hotspots, &focus);

	if (ranking_make(&functions, hotspots, &focus, BY_FUNCTION) < 0)
		return -ENOMEM;
	vec_for_each(rank, &functions) {
		auto_call(annotation_free) struct annotation annotation = {
			rank->location.procedure
		};

		if (table_length(table) == most ||
		    weight_percent(rank->self, whole) < ANNOTATE_DEFAULT_PERCENT)
			break;
		if (!annotation.procedure->function)
			continue;
		if (annotation_update(&annotation, hotspots, &focus) < 0)
			return -ENOMEM;
		if (annotation.trouble == CODE_READ)
			add_code(ranking_add_row(table, hotspots, focus.event, rank, whole),
				 &annotation, hotspots->has_stacks);
	}
	return 0;
}
