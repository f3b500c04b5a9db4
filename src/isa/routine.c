#include "isa/routine.h"

#include "base/cleanup.h"
#include "base/macros.h"

/* From the test of a loop to its backward branch. */
#define TEST_LENGTH 16

static int compare_jumps(const void *a, const void *b)
{
	return compare_numbers(((const struct jump *)a)->to, ((const struct jump *)b)->to);
}

static uint32_t index_of(const struct routine *routine, const struct insn *insn)
{
	return (uint32_t)(insn - routine->insns.at);
}

int routine_decode(struct routine *routine, enum isa isa, const uint8_t *bytes, size_t size,
		   uint64_t address)
{
	struct insn next;

	routine->isa = isa;
	for (size_t at = 0; insn_decode(isa, bytes + at, size - at, address + at, &next);
	     at += next.length)
		if (vec_push(&routine->insns, next) < 0)
			return -ENOMEM;
	vec_for_each(insn, &routine->insns) {
		const struct insn *target = insn->target && insn->flow != FLOW_CALL ?
						    routine_find(routine, insn->target) :
						    NULL;

		if (target &&
		    vec_push(&routine->jumps, (struct jump){ index_of(routine, target),
							     index_of(routine, insn) }) < 0)
			return -ENOMEM;
	}
	vec_sort(&routine->jumps, compare_jumps);
	return 0;
}

void routine_free(struct routine *routine)
{
	vec_free(&routine->insns);
	vec_free(&routine->jumps);
}

static int compare_addresses(const void *address, const void *insn)
{
	return compare_numbers(*(const uint64_t *)address, ((const struct insn *)insn)->address);
}

const struct insn *routine_find(const struct routine *routine, uint64_t address)
{
	if (!routine->insns.len)
		return NULL;
	return bsearch(&address, routine->insns.at, routine->insns.len, sizeof(struct insn),
		       compare_addresses);
}

/* The index of the first jump to the instruction @to or a later one. */
static size_t first_jump(const struct routine *routine, uint32_t to)
{
	size_t low = 0, high = routine->jumps.len;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (routine->jumps.at[middle].to < to)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static bool is_target(const struct routine *routine, uint32_t index)
{
	size_t jump = first_jump(routine, index);

	return jump < routine->jumps.len && routine->jumps.at[jump].to == index;
}

static bool falls_through(const struct insn *insn)
{
	return insn->flow != FLOW_JUMP && insn->flow != FLOW_STOP;
}

static bool changes_address(const struct insn *insn, const struct operand *operand)
{
	return insn_changes(insn, operand->base) || insn_changes(insn, operand->index);
}

const struct insn *routine_previous(const struct routine *routine, const struct insn *insn)
{
	uint32_t index = index_of(routine, insn);

	if (index == 0 || is_target(routine, index) || insn[-1].flow > FLOW_BRANCH)
		return NULL;
	return insn - 1;
}

/* The branch that leads from the instruction @index back to an earlier one, or NULL. */
static const struct insn *closing_branch(const struct routine *routine, uint32_t index)
{
	const struct insn *first = &routine->insns.at[index];
	size_t count = min_of(routine->insns.len - index, (size_t)TEST_LENGTH);

	for (const struct insn *at = first; at < first + count && falls_through(at); at++)
		if (at->flow == FLOW_BRANCH && at->target && at->target < first->address)
			return at;
	return NULL;
}

/*
 * Whether an interrupt at the target @index nearly always follows the instruction before it. That
 * is so where the jumps only enter a loop at its test, as compilers have them do; and where the
 * other ways there end in an atomic too, which would have taken the interrupt itself.
 */
static bool is_seldom_jumped_to(const struct routine *routine, uint32_t index)
{
	const struct insn *insns = routine->insns.at, *closing = closing_branch(routine, index);

	for (size_t i = first_jump(routine, index);
	     i < routine->jumps.len && routine->jumps.at[i].to == index; i++) {
		const struct insn *jump = &insns[routine->jumps.at[i].from];
		const struct insn *before = routine_previous(routine, jump);
		bool enters = closing && (jump > closing || jump->address < closing->target);

		if (!enters && !(insns[index - 1].op == MEMORY_ATOMIC && jump->flow == FLOW_JUMP &&
				 before && before->op == MEMORY_ATOMIC))
			return false;
	}
	return true;
}

enum stall routine_stalled(const struct routine *routine, const struct insn *next,
			   const struct insn **stalled)
{
	uint32_t index = index_of(routine, next);

	if (next->repeats) {
		*stalled = next;
		return next->opaque ? STALL_OPAQUE : STALL_FOUND;
	}
	if (index == 0)
		return STALL_NO_ACCESS;

	struct insn before = next[-1];

	*stalled = next - 1;
	if (!before.op || before.flow != FLOW_NEXT)
		return STALL_NO_ACCESS;
	if (is_target(routine, index) && !is_seldom_jumped_to(routine, index))
		return STALL_TARGET;
	if (before.opaque)
		return STALL_OPAQUE;
	before.base_step = 0; /* that can be undone */
	return changes_address(&before, &before.operand) ? STALL_OVERWRITTEN : STALL_FOUND;
}

/* A walk against the flow of control, which stops wherever the register is written. */
struct search {
	const struct routine *routine;
	uint8_t number;
	bool *seen;
	uint32_t *waiting; /* has room for every instruction */
	size_t waiting_count;
	size_t found;
	const struct insn *definition;
};

static void arrive_from(struct search *search, uint32_t index)
{
	const struct insn *insn = &search->routine->insns.at[index];

	if (search->seen[index])
		return;
	search->seen[index] = true;
	if (insn_changes(insn, search->number)) {
		search->definition = insn;
		search->found++;
	} else {
		search->waiting[search->waiting_count++] = index;
	}
}

/* False if control gets there in a way that is not known, such as a jump table. */
static bool follow_back(struct search *search, uint32_t index)
{
	const struct routine *routine = search->routine;
	bool reached = index == 0 || falls_through(&routine->insns.at[index - 1]);

	if (index == 0)
		search->found++;
	else if (reached)
		arrive_from(search, index - 1);
	for (size_t i = first_jump(routine, index);
	     i < routine->jumps.len && routine->jumps.at[i].to == index; i++) {
		arrive_from(search, routine->jumps.at[i].from);
		reached = true;
	}
	return reached || routine->insns.at[index].padding;
}

bool routine_definition(const struct routine *routine, const struct insn *insn, uint8_t number,
			const struct insn **definition)
{
	auto_free bool *seen = calloc(routine->insns.len, sizeof(*seen));
	auto_free uint32_t *waiting = calloc(routine->insns.len, sizeof(*waiting));
	struct search search = { routine, number, seen, waiting };
	bool known = seen && waiting && follow_back(&search, index_of(routine, insn));

	while (known && search.waiting_count && search.found <= 1)
		known = follow_back(&search, waiting[--search.waiting_count]);
	*definition = search.definition;
	return known && search.found == 1;
}
