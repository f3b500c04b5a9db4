/*
 * Which nodes to measure: those down to a level, changed by a list such as
 * "+Memory_Bound*,-Retiring".
 */
#include <fnmatch.h>

#include "analysis/topdown/tree.h"
#include "base/error.h"
#include "base/nearest.h"

struct rule {
	const char *pattern;
	bool removes;
	bool with_descendants;
	bool with_siblings;
	uint64_t deepest;
};

static bool take_suffix(char *text, char suffix)
{
	size_t length = strlen(text);

	if (!length || text[length - 1] != suffix)
		return false;
	text[length - 1] = '\0';
	return true;
}

static int parse_rule(char *text, struct rule *rule, struct tacho_error *err)
{
	char *slash = strchr(text, '/');

	*rule = (struct rule){ .removes = *text == '-' || *text == '^', .deepest = UINT64_MAX };
	rule->with_siblings = take_suffix(text, '^');
	if (slash) {
		*slash = '\0';
		if (text_to_u64(slash + 1, &rule->deepest) < 0)
			return error_set(err, EBADRQC, "in --nodes, '%s' is not a level",
					 slash + 1);
	}
	text += *text && strchr("+-^", *text);
	/* A path such as Backend_Bound.Memory_Bound means its last node. */
	rule->pattern = strrchr(text, '.') ? strrchr(text, '.') + 1 : text;
	rule->with_descendants = *text && strchr(text, '\0')[-1] == '*';
	return 0;
}

static bool has_name(const struct node *node, const struct rule *rule)
{
	return fnmatch(rule->pattern, node->metric->name, FNM_CASEFOLD) == 0 ||
	       fnmatch(rule->pattern, node->metric->key, FNM_CASEFOLD) == 0;
}

static bool matches(const struct tree *tree, const struct node *node, const struct rule *rule)
{
	if (has_name(node, rule))
		return true;
	for (const struct node *above = node->parent; above; above = above->parent)
		if (rule->with_descendants && has_name(above, rule))
			return true;
	vec_for_each(other, &tree->nodes)
		if (rule->with_siblings && other->parent == node->parent && has_name(other, rule))
			return true;
	return false;
}

/* A node's threshold asks whether its ancestors are over theirs. */
static void add_node(struct node *node, bool with_ancestors)
{
	node->chosen = node->named = true;
	for (struct node *above = node->parent; above && with_ancestors; above = above->parent)
		above->chosen = above->named = true;
}

static int apply_rule(struct topdown *topdown, const struct rule *rule, bool only_these,
		      struct tacho_error *err)
{
	struct nearest nearest = { .typed = rule->pattern };
	bool matched = false;

	vec_for_each(tree, &topdown->trees) {
		vec_for_each(node, &tree->nodes) {
			nearest_offer(&nearest, node->metric->name);
			if (!matches(tree, node, rule))
				continue;
			matched = true;
			if (rule->removes && node->metric->level <= rule->deepest)
				node->chosen = node->named = false;
			else if (node->metric->level <= rule->deepest)
				add_node(node, !only_these);
		}
	}
	if (matched)
		return 0;
	error_describe(err, EBADRQC, "this CPU's tree has no node '%s'", rule->pattern);
	nearest_remedy(&nearest, "", "levels below 2 need `tacho tables fetch`", err);
	return TOPDOWN_BAD_REQUEST;
}

int topdown_choose(struct topdown *topdown, struct tacho_error *err)
{
	auto_free char *list = strdup(topdown->options.nodes ?: "");
	int status = 0;

	if (!list)
		return error_no_memory(err);

	bool only_these = *list == '!';
	char *rest = list + only_these;

	vec_for_each(tree, &topdown->trees)
		vec_for_each(node, &tree->nodes)
			node->chosen = !only_these && node->metric->level <= topdown->options.level;
	for (char *text; status == 0 && (text = strsep(&rest, ", "));) {
		struct rule rule;

		if (*text)
			status = parse_rule(text, &rule, err) ?:
					 apply_rule(topdown, &rule, only_these, err);
	}
	return status;
}
