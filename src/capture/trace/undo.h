/* A stop ends some system calls early, as a signal does. This hides that from the program. */
#pragma once

#include "capture/trace/room.h"

enum undo {
	UNDO_NEEDLESS,
	UNDO_DONE,
	UNDO_FROM_START, /* work was thrown away, which the thread needs time to redo */
	UNDO_IMPOSSIBLE,
};

/* Of @stop, only the raw registers and the first argument change. */
enum undo undo_stop(struct stop *stop, struct room_memory *memory);
