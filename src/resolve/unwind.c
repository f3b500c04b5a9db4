#include "resolve/unwind.h"

#include "base/text.h"
#include "resolve/modules.h"

#define WORD sizeof(uint64_t)
#define NONE 0xff

/* Above these bits, arm64 may sign a return address. */
#define ARM_ADDRESS_MASK ((UINT64_C(1) << 48) - 1)

/* How far above the end of its prologue a function's stack pointer is sought: its arguments. */
#define PUSHED_ARGUMENTS_LIMIT 64

/* Registers have DWARF's numbers. */
struct architecture {
	uint8_t pc, sp, fp, link;
	uint8_t sampled[33]; /* in the order of perf's numbers */
	size_t context_at;   /* where the kernel saves them for a signal, from the stack pointer */
	uint8_t context[33]; /* in which order */
	size_t context_count;
};

#define ARM_ORDER                                                                                  \
	{                                                                                          \
		0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22,  \
			23, 24, 25, 26, 27, 28, 29, 30, 31, 32                                     \
	}

/* clang-format off */
static const struct architecture x86_64 = {
	.pc = 16, .sp = 7, .fp = 6, .link = NONE,
	.sampled = { 0, 3, 2, 1, 4, 5, 6, 7, 16, NONE, NONE, NONE, NONE, NONE, NONE, NONE,
		     8, 9, 10, 11, 12, 13, 14, 15, NONE, NONE, NONE, NONE, NONE, NONE, NONE, NONE,
		     NONE },
	.context_at = 40,
	.context = { 8, 9, 10, 11, 12, 13, 14, 15, 5, 4, 6, 3, 1, 0, 2, 7, 16 },
	.context_count = 17,
};

static const struct architecture arm64 = {
	.pc = 32, .sp = 31, .fp = 29, .link = 30,
	.sampled = ARM_ORDER,
	.context_at = 312,
	.context = ARM_ORDER,
	.context_count = 33,
};
/* clang-format on */

struct walk {
	const struct architecture *arch;
	struct cfi_cache *rules;
	const struct maps *maps;
	struct cfi_memory memory;
	struct cfi_registers now;
	bool called;  /* the program counter is a return address */
	bool chained; /* the last step followed a frame pointer */
	enum unwind_end end;
};

static bool knows(const struct cfi_registers *registers, unsigned int number)
{
	return number <= CFI_REGISTERS && (registers->known >> number & 1);
}

static void set(struct cfi_registers *registers, unsigned int number, uint64_t value)
{
	if (number > CFI_REGISTERS)
		return;
	registers->value[number] = value;
	registers->known |= UINT64_C(1) << number;
}

static void forget(struct cfi_registers *registers, unsigned int number)
{
	if (number <= CFI_REGISTERS)
		registers->known &= ~(UINT64_C(1) << number);
}

/* A step gives false when the walk is over. */
static bool stop(struct walk *walk, enum unwind_end end)
{
	walk->end = end;
	return false;
}

static uint64_t plain_address(const struct walk *walk, uint64_t address)
{
	return walk->arch == &arm64 ? address & ARM_ADDRESS_MASK : address;
}

static bool holds_return_address(const struct walk *walk, uint64_t slot)
{
	uint64_t word;

	return cfi_read(&walk->memory, slot, &word) &&
	       maps_find(walk->maps, plain_address(walk, word));
}

static bool return_to(struct walk *walk, uint64_t address, bool interrupted)
{
	address = plain_address(walk, address);
	set(&walk->now, walk->arch->pc, address);
	if (!interrupted)
		forget(&walk->now, walk->arch->link);
	walk->called = !interrupted;
	return maps_find(walk->maps, address) ||
	       stop(walk, address == 0 && !walk->chained ? UNWIND_WHOLE : UNWIND_NO_RULES);
}

/* A frame pointer points to its caller's, which the return address follows. */
static bool step_by_frame_pointer(struct walk *walk)
{
	const struct architecture *arch = walk->arch;
	uint64_t frame = walk->now.value[arch->fp];
	uint64_t next, address;

	if (knows(&walk->now, arch->fp) && frame == 0 && walk->chained)
		return stop(walk, UNWIND_WHOLE);
	if (!knows(&walk->now, arch->fp) || frame < walk->now.value[arch->sp] || frame % WORD)
		return stop(walk, UNWIND_NO_RULES);
	if (!cfi_read(&walk->memory, frame, &next) ||
	    !cfi_read(&walk->memory, frame + WORD, &address))
		return stop(walk, walk->chained ? UNWIND_STACK_ENDS : UNWIND_NO_RULES);
	walk->now.known = 0;
	set(&walk->now, arch->fp, next);
	set(&walk->now, arch->sp, frame + 2 * WORD);
	/* On arm64 the pair may be anywhere in the frame, so that is only a lower bound. */
	if (arch == &arm64)
		forget(&walk->now, arch->sp);
	walk->chained = true;
	return return_to(walk, address, false);
}

/* Stubs such as the PLT have no rules, and no frame. */
static bool step_without_rule(struct walk *walk)
{
	const struct architecture *arch = walk->arch;
	uint64_t sp = walk->now.value[arch->sp];
	uint64_t address = plain_address(walk, walk->now.value[arch == &arm64 ? arch->link : 0]);

	if (walk->called)
		return step_by_frame_pointer(walk);
	if (arch == &x86_64 && holds_return_address(walk, sp)) {
		cfi_read(&walk->memory, sp, &address);
		set(&walk->now, arch->sp, sp + WORD);
	} else if (!knows(&walk->now, arch->link) || !maps_find(walk->maps, address)) {
		return step_by_frame_pointer(walk);
	}
	return return_to(walk, address, false);
}

static bool step_over_signal(struct walk *walk)
{
	const struct architecture *arch = walk->arch;
	uint64_t context = walk->now.value[arch->sp] + arch->context_at;

	if (!knows(&walk->now, arch->sp))
		return step_by_frame_pointer(walk);
	for (size_t i = 0; i < arch->context_count; i++) {
		uint64_t word;

		if (!cfi_read(&walk->memory, context + i * WORD, &word))
			return stop(walk, UNWIND_STACK_ENDS);
		set(&walk->now, arch->context[i], word);
	}
	return return_to(walk, walk->now.value[arch->pc], true);
}

static const struct cfi_saved *find_saved(const struct cfi_rule *rule, unsigned int number)
{
	for (size_t i = 0; i < rule->saved_count; i++)
		if (rule->saved[i].number == number)
			return &rule->saved[i];
	return NULL;
}

/* Where the rule needs one of the stack and frame pointers, and only the other is known. */
static bool recover_frame(struct walk *walk, const struct cfi_rule *rule, struct binary *binary,
			  uint64_t place, uint64_t *frame)
{
	const struct architecture *arch = walk->arch;
	const struct cfi_saved *saved = find_saved(rule, arch->fp);
	uint64_t offset, sp = walk->now.value[arch->sp];

	if (!saved || !cfi_evaluate(saved->where, &walk->now, &walk->memory, 0, &offset))
		return false;
	*frame = walk->now.value[arch->fp] - offset;
	if (knows(&walk->now, arch->fp))
		return !knows(&walk->now, arch->sp);

	uint64_t lowest = sp + (arch == &x86_64 ? cfi_frame_size(binary, place) : 0);

	for (uint64_t at = lowest; at - lowest <= PUSHED_ARGUMENTS_LIMIT; at += WORD) {
		*frame = at - offset;
		if (at % (2 * WORD) == 0 && holds_return_address(walk, at + WORD))
			return true;
	}
	return false;
}

static void restore(const struct walk *walk, const struct cfi_saved *saved, uint64_t frame,
		    struct cfi_registers *caller)
{
	uint64_t value;
	bool known = cfi_evaluate(saved->where, &walk->now, &walk->memory, frame, &value);

	/* Compilers leave the rule as it is when an epilogue pops a register. */
	if (known && saved->in_memory && value < walk->memory.start)
		return;
	if (known && (!saved->in_memory || cfi_read(&walk->memory, value, &value)))
		set(caller, saved->number, value);
	else
		forget(caller, saved->number);
}

static bool step_by_rule(struct walk *walk, const struct cfi_rule *rule, struct binary *binary,
			 uint64_t place)
{
	const struct architecture *arch = walk->arch;
	struct cfi_registers caller = walk->now;
	uint64_t frame, sp = walk->now.value[arch->sp];

	if (!cfi_evaluate(rule->frame, &walk->now, &walk->memory, 0, &frame) &&
	    !recover_frame(walk, rule, binary, place, &frame))
		return stop(walk, rule->interrupted ? UNWIND_STACK_ENDS : UNWIND_NO_RULES);
	if (!rule->interrupted && (frame < sp || (frame == sp && walk->called)))
		return stop(walk, UNWIND_NO_RULES);
	for (size_t i = 0; i < rule->saved_count; i++)
		restore(walk, &rule->saved[i], frame, &caller);
	set(&caller, arch->sp, frame);
	walk->now = caller;
	walk->chained = false;
	if (knows(&caller, rule->return_register))
		return return_to(walk, caller.value[rule->return_register], rule->interrupted);
	if (find_saved(rule, rule->return_register))
		return stop(walk, UNWIND_STACK_ENDS);
	/* A blocked arm64 leaf: its caller is lost, but GCC keeps that one's pair at the bottom. */
	if (!knows(&caller, arch->fp))
		set(&walk->now, arch->fp, frame);
	return step_by_frame_pointer(walk);
}

static bool step(struct walk *walk, struct call_stack *stack)
{
	uint64_t pc = walk->now.value[walk->arch->pc];
	uint64_t inside = pc - walk->called;
	const struct mapping *mapping = maps_find(walk->maps, inside);

	if (stack->depth == UNWIND_MAX_DEPTH)
		return stop(walk, UNWIND_TOO_DEEP);
	stack->at[stack->depth] = stack->depth ? inside + 1 : pc;
	stack->depth++;
	if (!mapping || !mapping->module)
		return stop(walk, UNWIND_NO_RULES);

	struct binary *binary = mapping->module->binary;
	uint64_t place = inside - mapping->start + mapping->place;
	const struct cfi_rule *rule = cfi_find(walk->rules, binary, place);

	/* A handler returns to the first instruction of this code. */
	if (rule->interrupted && walk->called)
		stack->at[stack->depth - 1]++;
	switch (rule->kind) {
	case CFI_DESCRIBED:
		return step_by_rule(walk, rule, binary, place);
	case CFI_OUTERMOST:
		return stop(walk, UNWIND_WHOLE);
	case CFI_SIGNAL_RETURN:
		return step_over_signal(walk);
	case CFI_UNDESCRIBED:
		return step_without_rule(walk);
	case CFI_GENERATED:
		return step_by_frame_pointer(walk);
	default: /* without the file, a frame pointer cannot be told from any other number */
		return stop(walk, UNWIND_NO_RULES);
	}
}

static const struct architecture *find_architecture(const char *name)
{
	if (text_equal(name, "x86_64"))
		return &x86_64;
	return text_equal(name, "aarch64") || text_equal(name, "arm64") ? &arm64 : NULL;
}

/* Sets the architecture, which may be NULL, and the registers. Gives their PERF_SAMPLE_REGS_ABI. */
static uint64_t start_walk(struct walk *walk, const struct recording *recording,
			   const struct record *record)
{
	const struct span *registers = &record->sample.user_registers;
	struct cursor c = cursor_over(registers->bytes, registers->size, 0);
	uint64_t mask = recording->events.at[record->event].attr.sample_regs_user;
	uint64_t abi = cursor_u64(&c);

	walk->arch = find_architecture(recording->architecture ?: "");
	for (size_t i = 0; abi && walk->arch && i < ARRAY_SIZE(walk->arch->sampled); i++)
		if (mask >> i & 1)
			set(&walk->now, walk->arch->sampled[i], cursor_u64(&c));
	return abi;
}

uint64_t unwind_stack_pointer(const struct unwinder *unwinder, const struct record *record)
{
	struct walk walk = { 0 };

	start_walk(&walk, unwinder->recording, record);
	return walk.arch ? walk.now.value[walk.arch->sp] : 0;
}

void unwind_sample(struct unwinder *unwinder, const struct record *record, const struct maps *maps,
		   struct call_stack *stack)
{
	struct span copy = sample_stack_copy(&record->sample);
	struct walk walk = { .rules = &unwinder->rules, .maps = maps, .end = UNWIND_NO_RULES };
	uint64_t abi = start_walk(&walk, unwinder->recording, record);

	stack->depth = 0;
	stack->end = !abi && record_in_kernel(record) ? UNWIND_WHOLE : UNWIND_NO_RULES;
	if (!walk.arch)
		return;
	if (!knows(&walk.now, walk.arch->pc))
		return;
	/* In the middle of an exec, the registers are those of a program that has gone. */
	if (record_in_kernel(record) && !copy.size &&
	    !maps_find(maps, walk.now.value[walk.arch->pc])) {
		stack->end = UNWIND_WHOLE;
		return;
	}
	walk.memory = (struct cfi_memory){ walk.now.value[walk.arch->sp], copy.bytes, copy.size };
	if (abi != PERF_SAMPLE_REGS_ABI_64) {
		stack->at[stack->depth++] = walk.now.value[walk.arch->pc];
		return;
	}
	while (step(&walk, stack))
		;
	stack->end = walk.end;
	stack->copy_end = walk.memory.start + walk.memory.size;
}

void unwinder_free(struct unwinder *unwinder)
{
	cfi_cache_free(&unwinder->rules);
}
