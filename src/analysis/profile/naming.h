/* Inside a profile: its stacks with names, merged into one tree. */
#pragma once

#include "analysis/profile/tallies.h"
#include "analysis/profile/tree.h"

/* The values of the keys that were asked for; the others are zero. Equal texts are one pointer. */
struct label {
	const char *event;
	const char *comm;
	const char *wait;
	const char *dso;
	const char *symbol;
	const char *file;
	int32_t pid;
	int32_t tid;
	int32_t cpu;
	uint32_t line;
	uint64_t inlined;
};

/* Below the root come the events, then the keys of the threads, and then the frames. */
enum naming_depth {
	NAMING_EVENT = 1,
	NAMING_ORIGIN,
	NAMING_FRAMES,
};

/* Set the first four, and leave the rest zero. */
struct naming {
	struct profile *profile;
	unsigned int key_bits;
	bool with_inlined; /* but never those of a library, inside the user's own line */
	bool wait_is_leaf; /* what a thread waited on is a frame, and no key */
	struct tree tree;  /* finished */
	struct intern labels;
	struct intern symbols;
	struct frame_labels *of_frame;
	struct VEC_OF(uint32_t) frame_labels;
	struct map callers; /* an origin's node and a stack -> that stack's node */
	struct VEC_OF(uint32_t) pending;
};

/* Builds the tree of the samples that pass the filter. 0 or -ENOMEM. */
int naming_build(struct naming *naming);
void naming_free(struct naming *naming);

static inline const struct label *naming_label(const struct naming *naming, uint32_t label)
{
	return naming->labels.items.at[label].bytes;
}

/* An event that has samples in the tree. Events of one name are one. */
struct named_event {
	uint32_t index; /* of the first with its name, in the recording */
	const struct tree_node *node;
	struct weight whole; /* what 100% stands for */
};

struct named_events VEC_OF(struct named_event);

/* Lists them in the recording's order. 0 or -ENOMEM. */
int naming_events(const struct naming *naming, struct named_events *events);
