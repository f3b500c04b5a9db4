#include "analysis/profile/skid.h"

#include "resolve/code.h"

struct frame skid_undo(struct skid *skid, const struct frame *frame, struct function *function)
{
	struct map_entry *entry = map_put(&skid->routines, (uintptr_t)function);

	if (entry && !entry->pointer && (entry->pointer = calloc(1, sizeof(struct routine))))
		code_decode(entry->pointer, frame->module->binary, function, function->start);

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
