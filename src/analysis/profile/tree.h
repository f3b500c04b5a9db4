/* A tree of weights, whose nodes are told apart by their parent and a label's number. */
#pragma once

#include "analysis/profile/weight.h"
#include "base/map.h"
#include "base/vec.h"

#define TREE_ROOT 0

struct tree_node {
	uint32_t parent;
	uint32_t label;
	uint32_t depth; /* 0 for the root */
	uint32_t size;	/* of its subtree, itself included */
	struct weight self;
	struct weight total;
};

/* All zeroes is an empty one, without even its root. */
struct tree {
	struct VEC_OF(struct tree_node) nodes;
	struct map by_parts;
};

/* The child of @parent with @label, added if it is new; or a negative errno, such as @parent. */
int64_t tree_child(struct tree *tree, int64_t parent, uint32_t label);

/*
 * Sums the totals and sizes, and renumbers the nodes: each is followed by its subtree, and
 * children come heaviest first. No node may be added afterwards. 0 or -ENOMEM.
 */
int tree_finish(struct tree *tree);

/* For a finished tree. */
#define tree_for_each_child(child, node)                                                           \
	for (const struct tree_node *(child) = (node) + 1; (child) < (node) + (node)->size;        \
	     (child) += (child)->size)

void tree_free(struct tree *tree);
