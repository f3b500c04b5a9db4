/*
 * A call tree as a result stores it: a row of "call_trees", with a table of its "frames" and the
 * text "stacks". docs/report.md describes that text.
 */
#pragma once

#include <tacho.h>

#include "analysis/profile/tree.h"
#include "result/result.h"

struct naming;

/* Adds a row for each event of @naming. 0 or -ENOMEM. */
int call_trees_store(const struct naming *naming, struct table *trees);

/* The deepest stack that a stored tree may have, inlined frames included. */
#define CALL_TREE_DEPTH_LIMIT 65536

/* A stored tree, read back. It borrows from its result. */
struct call_tree {
	const struct row *row;
	const struct table *frames; /* the labels of the nodes are indexes into it */
	struct weight whole;	    /* what 100% stands for */
	struct tree tree;	    /* finished; the root's children are the commands */
};

/* @tree must be zeroed, and call_tree_free() follows even a failure. */
int call_tree_load(struct call_tree *tree, const struct row *row, struct tacho_error *err);

static inline void call_tree_free(struct call_tree *tree)
{
	tree_free(&tree->tree);
}

#define auto_call_tree auto_call(call_tree_free)

/* What a frame is called: its function, command or wait, or else its binary. Never NULL. */
const char *call_frame_name(const struct row *frame);
