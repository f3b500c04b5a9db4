/*
 * Folded stacks, which flame graph tools read: "command;outer;inner COUNT", for the first event.
 * The result of a diff has two counts, before and after.
 */
#include <inttypes.h>

#include "base/intern.h"
#include "base/text.h"
#include "render/export/stacks.h"

struct text VEC_OF(char);

/* Frames that differ only in their binary fold alike, so stacks are merged by their names. */
struct folding {
	struct intern names;
	struct tree tree; /* the first side is in self.samples, the second in self.period */
	struct text text;
};

static void folding_free(struct folding *folding)
{
	intern_free(&folding->names);
	tree_free(&folding->tree);
	vec_free(&folding->text);
}

/* A semicolon would start a frame, and a line break a stack. */
static int add_safe_text(struct text *to, const char *text)
{
	while (*text) {
		const char *start = text;
		uint32_t character = text_next_character(&text);
		bool kept = character != ';' && text_is_printable(character);
		char *room = vec_extend(to, kept ? (size_t)(text - start) : 1);

		if (!room)
			return -ENOMEM;
		if (kept)
			memcpy(room, start, (size_t)(text - start));
		else
			*room = character == ';' ? ':' : '?';
	}
	return 0;
}

static int64_t name_frame(struct folding *folding, const struct row *frame)
{
	const char *name = call_frame_name(frame), *file = row_text(frame, "file");
	bool bracketed =
		(name == row_text(frame, "dso") || row_text(frame, "wait")) && *name != '[';
	auto_free char *whole = NULL;
	int length = file ? asprintf(&whole, "%s (%s:%.0f)", name, text_basename(file),
				     row_number(frame, "line")) :
			    asprintf(&whole, bracketed ? "[%s]" : "%s", name);

	if (length < 0)
		whole = NULL;
	folding->text.len = 0;
	if (!whole || add_safe_text(&folding->text, *whole ? whole : "?") < 0)
		return -ENOMEM;
	return intern_bytes(&folding->names, folding->text.at, folding->text.len);
}

static int fold_tree(struct folding *folding, const struct call_tree *tree, bool by_period,
		     bool second)
{
	const struct tree_node *nodes = tree->tree.nodes.at;
	auto_free int64_t *names = calloc(table_length(tree->frames) + 1, sizeof(*names));
	auto_free int64_t *copies = calloc(nodes->size, sizeof(*copies));

	if (!names || !copies)
		return -ENOMEM;
	for (size_t i = 0; i < table_length(tree->frames); i++)
		if ((names[i] = name_frame(folding, table_row(tree->frames, i))) < 0)
			return -ENOMEM;
	for (size_t i = 1; i < nodes->size; i++) {
		uint64_t count = by_period ? nodes[i].self.period : nodes[i].self.samples;

		copies[i] = tree_child(&folding->tree, copies[nodes[i].parent],
				       (uint32_t)names[nodes[i].label]);
		if (copies[i] < 0)
			return -ENOMEM;
		weight_add(&folding->tree.nodes.at[copies[i]].self,
			   second ? (struct weight){ 0, count } : (struct weight){ count, 0 });
	}
	return 0;
}

static int write_stacks(struct folding *folding, bool two_sides, FILE *out)
{
	const struct tree_node *nodes = folding->tree.nodes.at;
	auto_free size_t *ends = calloc(nodes->size, sizeof(*ends));
	struct text *line = &folding->text;

	for (size_t i = 1; ends && i < nodes->size; i++) {
		const struct interned *name = &folding->names.items.at[nodes[i].label];

		line->len = ends[nodes[i].parent];

		char *room = vec_extend(line, name->size + 1);

		if (!room)
			return -ENOMEM;
		*(char *)mempcpy(room, name->bytes, name->size) = ';';
		ends[i] = line->len;
		if (!nodes[i].self.samples && !nodes[i].self.period)
			continue;
		fwrite(line->at, 1, line->len - 1, out);
		fprintf(out, " %" PRIu64, nodes[i].self.samples);
		if (two_sides)
			fprintf(out, " %" PRIu64, nodes[i].self.period);
		fputc('\n', out);
	}
	return ends ? 0 : -ENOMEM;
}

static int render_folded(const struct result *result, const struct render_options *options,
			 FILE *out, struct tacho_error *err)
{
	const struct table *trees = stacks_of_result(result, "folded", err);
	bool two_sides = row_text(table_row(trees, 0), "side");
	auto_call(folding_free) struct folding folding = { 0 };

	if (!trees)
		return -ENOTSUP;
	for (size_t i = 0; i < min_of(table_length(trees), two_sides ? 2U : 1U); i++) {
		const char *measure = row_text(table_row(trees, i), "measure");
		auto_call_tree struct call_tree tree = { 0 };
		int status = call_tree_load(&tree, table_row(trees, i), err);

		if (status < 0)
			return status;
		if (fold_tree(&folding, &tree, measure && text_equal(measure, "period"), i) < 0)
			return error_no_memory(err);
	}
	if (tree_finish(&folding.tree) < 0 || write_stacks(&folding, two_sides, out) < 0)
		return error_no_memory(err);
	return 0;
}

const struct format format_folded = { "folded", render_folded };
