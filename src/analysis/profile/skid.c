#include "analysis/profile/skid.h"

#include <elf.h>

#include "capture/sampling/sampler.h"
#include "isa/routine.h"

#define FUNCTION_SIZE_LIMIT (1 << 20)

bool skid_applies(const struct perf_event_attr *attr)
{
	bool timer = attr->type == PERF_TYPE_SOFTWARE && attr->config <= PERF_COUNT_SW_TASK_CLOCK;

	return !attr->precise_ip && (timer || attr_counts_cycles(attr));
}

/* It is left empty if the code cannot be read. */
static void decode(struct routine *routine, struct binary *binary, const struct function *function)
{
	unsigned int machine = binary_machine(binary, function->start);
	size_t size = min_of(function->size, (uint64_t)FUNCTION_SIZE_LIMIT);
	auto_free uint8_t *bytes = malloc(size + 1);

	if (bytes && (machine == EM_X86_64 || machine == EM_AARCH64))
		routine_decode(routine, machine == EM_X86_64 ? ISA_X86_64 : ISA_ARM64, bytes,
			       binary_read_code(binary, function->start, bytes, size),
			       function->start);
}

struct frame skid_undo(struct skid *skid, const struct frame *frame, struct function *function)
{
	struct map_entry *entry = map_put(&skid->routines, (uintptr_t)function);

	if (entry && !entry->pointer && (entry->pointer = calloc(1, sizeof(struct routine))))
		decode(entry->pointer, frame->module->binary, function);

	const struct routine *routine = entry ? entry->pointer : NULL;
	const struct insn *next = routine ? routine_find(routine, frame->place) : NULL;
	/* A string instruction is interrupted in its middle. */
	const struct insn *before = next && !next->repeats ? routine_previous(routine, next) : NULL;

	return (struct frame){ frame->module, before ? before->address : frame->place };
}

void skid_free(struct skid *skid)
{
	map_for_each(entry, &skid->routines) {
		if (entry->pointer)
			routine_free(entry->pointer);
		free(entry->pointer);
	}
	map_free(&skid->routines);
}
