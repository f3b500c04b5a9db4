#include "analysis/explore/annotation.h"

#include <elf.h>

#include "base/text.h"

#define FUNCTION_SIZE_LIMIT (4 << 20)

/* The instruction that holds @place, or ANNOTATION_NONE. */
static size_t find_instruction(const struct annotation *annotation, uint64_t place)
{
	size_t low = 0, high = annotation->instructions.len;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (annotation->instructions.at[middle].place <= place)
			low = middle + 1;
		else
			high = middle;
	}
	return low ? low - 1 : ANNOTATION_NONE;
}

static struct annotated_instruction instruction_at(uint64_t place, uint64_t address)
{
	return (struct annotated_instruction){ place, address, .target_index = ANNOTATION_NONE,
					       .line_index = ANNOTATION_NONE };
}

static int decode(struct annotation *annotation, enum isa isa, const uint8_t *code)
{
	const struct function *function = annotation->procedure->function;
	uint64_t address = binary_address(annotation->procedure->module->binary, function->start);
	auto_call(lister_close) struct lister lister = { isa, annotation->syntax };
	char text[LISTING_TEXT_SIZE];

	annotation->no_capstone = lister_open(&lister) < 0;
	for (size_t at = 0, length; at < function->size; at += length) {
		struct annotated_instruction added =
			instruction_at(function->start + at, address + at);
		struct insn insn;

		length = lister_write(&lister, code + at, function->size - at, added.address, text);
		added.text = arena_string(&annotation->arena, text);
		if (insn_decode(isa, code + at, length, added.address, &insn)) {
			added.target = insn.target;
			added.flow = insn.flow;
			annotation->has_numbers |= text[0] == '.';
		}
		if (!added.text || vec_push(&annotation->instructions, added) < 0)
			return -ENOMEM;
	}
	return 0;
}

static void follow_targets(struct annotation *annotation, struct hotspots *hotspots)
{
	const struct procedure *own = annotation->procedure;
	uint64_t place;

	vec_for_each(instruction, &annotation->instructions) {
		if (!instruction->target ||
		    !binary_place(own->module->binary, instruction->target, &place))
			continue;
		if (place - own->function->start < own->function->size) {
			instruction->target_index = find_instruction(annotation, place);
			continue;
		}

		const struct procedure *callee = hotspots_procedure(hotspots, own->module, place);

		instruction->callee = callee && callee->function ? callee : NULL;
	}
}

static enum code_trouble check_code(const struct procedure *procedure, enum isa *isa)
{
	if (!procedure->function)
		return CODE_NO_FUNCTION;

	unsigned int machine =
		binary_machine(procedure->module->binary, procedure->function->start);

	*isa = machine == EM_AARCH64 ? ISA_ARM64 : ISA_X86_64;
	if (machine != EM_AARCH64 && machine != EM_X86_64)
		return machine == EM_NONE ? CODE_UNREADABLE : CODE_OTHER_MACHINE;
	return procedure->function->size > FUNCTION_SIZE_LIMIT ? CODE_TOO_LONG : CODE_READ;
}

static int read_code(struct annotation *annotation, struct hotspots *hotspots)
{
	const struct procedure *procedure = annotation->procedure;
	enum isa isa;

	annotation->trouble = check_code(procedure, &isa);
	if (annotation->trouble)
		return 0;

	size_t size = procedure->function->size;
	auto_free uint8_t *code = malloc(size + 1);

	if (!code)
		return -ENOMEM;
	if (binary_read_code(procedure->module->binary, procedure->function->start, code, size) !=
	    size) {
		annotation->trouble = CODE_UNREADABLE;
		return 0;
	}

	int status = decode(annotation, isa, code);

	follow_targets(annotation, hotspots);
	return status ?: annotation_mark_loops(annotation);
}

static int compare_places(const void *left, const void *right)
{
	const struct annotated_instruction *a = left, *b = right;

	return compare_numbers(a->place, b->place);
}

static int list_sampled_places(struct annotation *annotation, const struct hotspots *hotspots)
{
	const struct module *module = annotation->procedure->module;

	vec_for_each(location, &hotspots->locations) {
		uint64_t place = location->place;

		if (location->procedure == annotation->procedure && module &&
		    vec_push(&annotation->instructions,
			     instruction_at(place, binary_address(module->binary, place))) < 0)
			return -ENOMEM;
	}
	vec_sort(&annotation->instructions, compare_places);
	return 0;
}

static void charge(struct cost *cost, const struct stack_sum *stack, ptrdiff_t level)
{
	weight_add(level ? &cost->calls : &cost->self, stack->weight);
	traits_add(&cost->traits, &stack->traits, level == 0);
}

static void count_samples(struct annotation *annotation, const struct hotspots *hotspots,
			  const struct focus *focus)
{
	annotation->kinds = *hotspots_kinds(hotspots, focus->event);
	annotation->cost = (struct cost){ 0 };
	vec_for_each(instruction, &annotation->instructions)
		instruction->cost = annotation->cost;
	vec_for_each(line, &annotation->lines)
		line->cost = annotation->cost;
	vec_for_each(stack, &hotspots->stacks) {
		ptrdiff_t level =
			focus_holds(focus, stack) ?
				hotspots_find_frame(hotspots, stack, annotation->procedure, false) :
				-1;

		if (level < 0)
			continue;
		charge(&annotation->cost, stack, level);

		size_t index = find_instruction(
			annotation, hotspots_frame(hotspots, stack, (size_t)level)->place);

		if (index == ANNOTATION_NONE)
			continue;

		struct annotated_instruction *instruction = &annotation->instructions.at[index];

		charge(&instruction->cost, stack, level);
		if (instruction->line_index != ANNOTATION_NONE)
			charge(&annotation->lines.at[instruction->line_index].cost, stack, level);
	}
	annotation->total = annotation->cost.self;
	weight_add(&annotation->total, annotation->cost.calls);
}

int annotation_update(struct annotation *annotation, struct hotspots *hotspots,
		      const struct focus *focus)
{
	/* A list of sampled places may have grown since the last call. */
	if (!annotation->instructions.len || !annotation->instructions.at[0].text) {
		annotation->instructions.len = annotation->lines.len = 0;
		if (read_code(annotation, hotspots) < 0 ||
		    (!annotation->instructions.len &&
		     list_sampled_places(annotation, hotspots) < 0) ||
		    annotation_find_lines(annotation, hotspots->symbols) < 0)
			return -ENOMEM;
	}
	count_samples(annotation, hotspots, focus);
	return 0;
}

void annotation_free(struct annotation *annotation)
{
	vec_free(&annotation->instructions);
	vec_free(&annotation->lines);
	arena_free(&annotation->arena);
}

static void add_code_note(const struct annotation *annotation, struct result *result)
{
	const struct procedure *procedure = annotation->procedure;
	const char *summary =
		result_printf(result, "no instructions in %s",
			      annotation->trouble == CODE_TOO_LONG ? procedure_name(procedure) :
								     procedure_library(procedure));

	if (annotation->trouble == CODE_UNREADABLE)
		binary_add_code_note(procedure->module->binary, summary, result);
	else if (annotation->trouble == CODE_OTHER_MACHINE)
		result_note(result, summary, "its code is neither x86-64 nor arm64",
			    "look the addresses up with that machine's objdump -d");
	else if (annotation->trouble == CODE_TOO_LONG)
		result_note(result, summary, "it is longer than 4 MiB",
			    "look the addresses up with objdump -d");
	else if (annotation->no_capstone)
		result_note(result, "arm64 instructions are shown as numbers",
			    "the Capstone library is not installed",
			    "install libcapstone-dev or capstone-devel");
	else if (annotation->has_numbers)
		result_note(result, "some instructions are shown as numbers",
			    "the disassembler in this build of tacho does not know them",
			    "look the addresses up with objdump -d");
}

void annotation_add_notes(const struct annotation *annotation, struct result *result)
{
	const struct module *module = annotation->procedure->module;

	if (!module)
		return;
	add_code_note(annotation, result);
	binary_add_notes(module->binary, result);
	if (!annotation->lines.len)
		return;

	const struct annotated_line *first = annotation->lines.at;

	if (!first->text)
		result_note(result,
			    result_printf(result, "no source text of %s",
					  procedure_library(annotation->procedure)),
			    "its source files are not where they were compiled",
			    "put them at those paths under a directory, and pass that to --symfs");
	else if (binary_predates_source(module->binary, first->file))
		result_note(result,
			    result_printf(result, "the lines of %s may have moved",
					  text_basename(first->file)),
			    result_printf(result, "it was saved after %s was built", module->name),
			    "build and record again");
}
