#include "analysis/profile/tree.h"

#include "base/cleanup.h"

static int add_root(struct tree *tree)
{
	return tree->nodes.len ? 0 : vec_push(&tree->nodes, (struct tree_node){ .size = 1 });
}

int64_t tree_child(struct tree *tree, int64_t parent, uint32_t label)
{
	if (parent < 0)
		return parent;

	struct map_entry *entry = map_put(&tree->by_parts, (uint64_t)parent << 32 | label);

	if (entry && entry->number != TREE_ROOT)
		return (int64_t)entry->number;
	if (!entry || add_root(tree) < 0 || tree->nodes.len == UINT32_MAX ||
	    vec_push(&tree->nodes, (struct tree_node){ (uint32_t)parent, label,
						       tree->nodes.at[parent].depth + 1, 1 }) < 0)
		return -ENOMEM;
	entry->number = tree->nodes.len - 1;
	return (int64_t)entry->number;
}

static int compare_children(const void *left, const void *right, void *context)
{
	const struct tree_node *nodes = context;
	uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;

	return weight_compare(nodes[a].total, nodes[b].total) ?: compare_numbers(a, b);
}

/* Gives each node its new number in @places. A parent's old number is lower than its children's. */
static int find_places(struct tree *tree, uint32_t *places)
{
	struct tree_node *nodes = tree->nodes.at;
	size_t count = tree->nodes.len;
	auto_free uint32_t *ends = calloc(count + 1, sizeof(*ends));
	auto_free uint32_t *children = calloc(count, sizeof(*children));

	if (!ends || !children)
		return -ENOMEM;
	for (size_t i = 1; i < count; i++)
		ends[nodes[i].parent + 1]++;
	for (size_t i = 1; i < count; i++)
		ends[i] += ends[i - 1];
	for (size_t i = 1; i < count; i++)
		children[ends[nodes[i].parent]++] = (uint32_t)i;
	for (size_t parent = 0, at = 0; parent < count; parent++) {
		if (ends[parent] - at > 1)
			qsort_r(children + at, ends[parent] - at, sizeof(*children),
				compare_children, nodes);
		for (uint32_t next = places[parent] + 1; at < ends[parent]; at++) {
			places[children[at]] = next;
			next += nodes[children[at]].size;
		}
	}
	return 0;
}

int tree_finish(struct tree *tree)
{
	map_free(&tree->by_parts);
	if (add_root(tree) < 0)
		return -ENOMEM;

	struct tree_node *nodes = tree->nodes.at;
	auto_free uint32_t *places = calloc(tree->nodes.len, sizeof(*places));

	for (size_t i = tree->nodes.len; i-- > 0;) {
		weight_add(&nodes[i].total, nodes[i].self);
		if (i != TREE_ROOT) {
			weight_add(&nodes[nodes[i].parent].total, nodes[i].total);
			nodes[nodes[i].parent].size += nodes[i].size;
		}
	}
	if (!places || find_places(tree, places) < 0)
		return -ENOMEM;
	vec_for_each(node, &tree->nodes)
		node->parent = places[node->parent];
	for (size_t i = 0; i < tree->nodes.len; i++) {
		for (uint32_t place; (place = places[i]) != i;) {
			struct tree_node displaced = nodes[place];

			nodes[place] = nodes[i];
			nodes[i] = displaced;
			places[i] = places[place];
			places[place] = place;
		}
	}
	return 0;
}

void tree_free(struct tree *tree)
{
	vec_free(&tree->nodes);
	map_free(&tree->by_parts);
}
