/* The top-down tree: which metrics are its nodes, their parents and order, and their events. */
#include "base/error.h"
#include "event/tables/metric_body.h"

#define GROUP_ENDING "_group"
#define SAMPLE_HINT "Sample with:"
#define NODES_LIMIT 2000

static struct metric *as_parent(const struct metric *child, const char *name)
{
	const struct record *record = name ? metric_sibling(child, name) : NULL;
	struct metric *parent = record ? record->metric : NULL;

	return parent && parent->level && parent->level + 1 == child->level ? parent : NULL;
}

/* Linux's tables put a node in the group "PARENT_group". */
static struct metric *parent_by_group(const struct metric *child)
{
	struct metric *parent = NULL;
	char name[128];

	for (const char *at = child->groups; *at && !parent; at += *at == ';') {
		size_t length = strcspn(at, ";"), stem = length - strlen(GROUP_ENDING);

		if (stem < sizeof(name) && text_after(at + stem, GROUP_ENDING)) {
			text_copy(name, stem + 1, at);
			parent = as_parent(child, name);
		}
		at += length;
	}
	return parent;
}

/* Some of Intel's parents are stale or missing, but its files are in the tree's order. */
static void set_parents(const struct metric_list *nodes)
{
	struct metric *latest[METRIC_LEVELS_LIMIT + 1] = { 0 };

	vec_for_each(at, nodes) {
		struct metric *node = *at;
		const struct record *record = body_of(node)->record;

		node->parent = as_parent(node, record_text(record, "ParentCategory")) ?:
				       parent_by_group(node);
		if (!node->parent && record_is_intel(record))
			node->parent = latest[node->level - 1];
		if (!node->parent)
			node->parent =
				as_parent(node, record_text(metric_model(node), "ParentCategory"));
		latest[node->level] = node;
	}
}

static int add_subtree(struct metric *node, const struct metric_list *all,
		       struct metric_list *nodes)
{
	int status = vec_push(nodes, node);

	vec_for_each(child, all)
		if (status == 0 && (*child)->parent == node)
			status = add_subtree(*child, all, nodes);
	return status;
}

/* Linux sorts by name. The built-in model has the order of the pipeline. */
static void sort_like_model(struct tables *tables, struct metric_list *all)
{
	size_t sorted = 0;

	vec_for_each(model, &built_in_shelf(tables)->metrics) {
		for (size_t i = sorted; i < all->len; i++) {
			struct metric *node = all->at[i];
			const struct record *first = metric_model(node);

			while (first && first->base)
				first = first->base;
			if (first != *model)
				continue;
			memmove(&all->at[sorted + 1], &all->at[sorted],
				(i - sorted) * vec_element_size(all));
			all->at[sorted++] = node;
		}
	}
}

static int collect(struct tables *tables, struct shelf *shelf, const struct core_type *core,
		   struct metric_list *all, struct tacho_error *err)
{
	int status = metrics_read(tables, shelf, err);

	vec_for_each(record, &shelf->metrics) {
		if (status < 0 || !record_is_usable(tables, *record))
			continue;

		struct metric *metric = metric_of(tables, *record);
		uint64_t level;

		/* A node with a broken level would vanish, and its parent's verdict with it. */
		if (record_number(*record, "Level", &level, err) < 0)
			return -EBADMSG;
		if (!metric || (metric->level && metric->core == core && vec_push(all, metric) < 0))
			return error_no_memory(err);
		if (all->len > NODES_LIMIT)
			return error_set(err, E2BIG, "%s: the tree has more than %d nodes",
					 (*record)->file->path, NODES_LIMIT);
	}
	return status;
}

static unsigned int depth_of(const struct metric_list *nodes)
{
	unsigned int depth = 0;

	vec_for_each(node, nodes)
		depth = max_of(depth, (*node)->level);
	return depth;
}

int tables_topdown(struct tables *tables, const struct core_type *core, struct metric_list *nodes,
		   struct tacho_error *err)
{
	auto_vec struct metric_list all = { 0 };
	int status = collect(tables, built_in_shelf(tables), core, &all, err);
	unsigned int built_in_depth = max_of(depth_of(&all), 1U);

	/* The built-in tree is the last, and is taken again if no table's is as deep. */
	vec_for_each(shelf, &tables->shelves) {
		all.len = 0;
		status = status ?: collect(tables, shelf, core, &all, err);
		if (depth_of(&all) >= built_in_depth)
			break;
	}
	if (status < 0)
		return status;
	set_parents(&all);
	sort_like_model(tables, &all);
	/* A deeper node with no known parent is only a metric: it is no part of level 1's sum. */
	vec_for_each(node, &all)
		if ((*node)->level == 1 && add_subtree(*node, &all, nodes) < 0)
			return error_no_memory(err);
	return 0;
}

/* Linux's tables have the list in a sentence. */
static const char *locate_list(const struct record *record)
{
	const char *hint = strstr(record_text(record, "PublicDescription") ?: "", SAMPLE_HINT);

	return hint ? hint + strlen(SAMPLE_HINT) : record_text(record, "LocateWith");
}

/* A name in the list may end in "_PS", for an event's precise form, which has the same code. */
static int add_located(const struct metric *metric, const struct record *record,
		       struct table_events *events, struct tacho_error *err)
{
	const char *list = locate_list(record) ?: "";
	const struct table_event *event;
	char name[128];

	for (bool more = true; more; more = *list++ == ';') {
		list += strspn(list, " ");

		size_t length = strcspn(list, "; ");

		text_copy(name, min_of(length + 1, sizeof(name)), list);
		list += length;
		list += strspn(list, " ");
		length = strlen(name);
		if (length && name[length - 1] == '.')
			name[--length] = '\0';
		if (length > strlen("_PS") && text_equal(name + length - strlen("_PS"), "_PS"))
			name[length - strlen("_PS")] = '\0';

		int status = events_find(body_of(metric)->tables, record->shelf, name, metric->core,
					 &event, err);

		if (status == 0 && vec_push(events, event) < 0)
			return error_no_memory(err);
		if (status < 0 && status != -ENOENT)
			return status;
	}
	return 0;
}

int metric_locate_events(struct tables *tables, const struct metric *metric,
			 struct table_events *events, struct tacho_error *err)
{
	const struct record *model = metric_model(metric);
	size_t before = events->len;
	int status = add_located(metric, body_of(metric)->record, events, err);

	if (status == 0 && events->len == before && model)
		status = add_located(metric, model, events, err);
	return status;
}
