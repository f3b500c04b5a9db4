/* The innermost loops of an annotated function. */
#include <fnmatch.h>

#include "analysis/explore/annotation.h"
#include "base/cleanup.h"
#include "resolve/code.h"

/* A longer function is taken to return, unread. */
#define DEAD_END_SIZE_LIMIT 4096

/* A call of these leads to a PLT entry, whose code does not show that they never return. */
#define DEAD_END_NAMES                                                                             \
	"@(abort|?(_|quick_)exit|_Exit|?(v)err?(x)|pthread_exit|*longjmp?(_chk)|__assert*_fail|"   \
	"__stack_chk_fail|_Unwind_Resume|__cxa_@(throw*|rethrow|bad_*)|_ZSt+([0-9])__throw_*|"     \
	"_ZSt9terminatev)?(@plt)"

static bool leads_out(const struct routine *routine, const struct insn *insn)
{
	if (insn->flow == FLOW_BRANCH || insn->flow == FLOW_JUMP)
		return !routine_find(routine, insn->target);
	return insn->flow == FLOW_STOP;
}

/* Its code ends in a call, and has no other way out. */
static bool never_returns(const struct procedure *callee)
{
	const struct function *function = callee->function;
	struct binary *binary = callee->module->binary;
	uint64_t address = binary_address(binary, function->start), end = address;
	auto_call(routine_free) struct routine routine = { 0 };
	bool ends_in_call = false;

	if (function->linkage && fnmatch(DEAD_END_NAMES, function->linkage, FNM_EXTMATCH) == 0)
		return true;
	if (function->size > DEAD_END_SIZE_LIMIT ||
	    code_decode(&routine, binary, function, address) < 0)
		return false;
	vec_for_each(insn, &routine.insns) {
		if (leads_out(&routine, insn))
			return false;
		ends_in_call = insn->padding ? ends_in_call : insn->flow == FLOW_CALL;
		end += insn->length;
	}
	return ends_in_call && end == address + function->size;
}

/* @known remembers each callee: 1 if it returns, and 2 if not. */
static bool falls_through(const struct annotated_instruction *instruction, struct map *known)
{
	if (instruction->flow != FLOW_CALL)
		return instruction->flow != FLOW_JUMP && instruction->flow != FLOW_STOP;

	struct map_entry *entry =
		instruction->callee ? map_put(known, (uintptr_t)instruction->callee) : NULL;

	if (entry && !entry->number)
		entry->number = 1 + never_returns(instruction->callee);
	return !entry || entry->number == 1;
}

/* For each instruction, the last one that control can reach from it without going back. */
static void find_reaches(const struct annotation *annotation, size_t *reaches)
{
	auto_call(map_free) struct map known = { 0 };
	size_t count = annotation->instructions.len;

	for (size_t i = count; i-- > 0;) {
		const struct annotated_instruction *instruction = &annotation->instructions.at[i];
		size_t target = instruction->target_index;

		reaches[i] =
			i + 1 < count && falls_through(instruction, &known) ? reaches[i + 1] : i;
		if (instruction->flow == FLOW_JUMP && !instruction->target)
			reaches[i] = count; /* through a table, to anywhere */
		else if (target != ANNOTATION_NONE && target > i)
			reaches[i] = max_of(reaches[i], reaches[target]);
	}
}

/*
 * A conditional jump backwards over neither another loop nor a return. Compilers also jump back to
 * code that they share, such as a call of abort(), from which no way leads to the jump.
 */
int annotation_mark_loops(struct annotation *annotation)
{
	struct annotated_instruction *all = annotation->instructions.at;
	auto_free size_t *reaches = calloc(annotation->instructions.len + 1, sizeof(*reaches));
	size_t earliest = 0;

	if (!reaches)
		return -ENOMEM;
	find_reaches(annotation, reaches);
	for (size_t i = 0; i < annotation->instructions.len; i++) {
		size_t first = all[i].target_index;
		bool closes = all[i].flow == FLOW_BRANCH && first >= earliest && first <= i &&
			      reaches[first] >= i;

		for (size_t inside = first; closes && inside <= i; inside++)
			all[inside].loop = all[first].address;
		if (closes || all[i].flow == FLOW_STOP)
			earliest = i + 1;
	}
	return 0;
}
