/* The source lines of an annotated function, and those around them. */
#include "analysis/explore/annotation.h"

/* Lines shown before and after one with code, and the longest gap that is filled. */
#define CONTEXT_LINES 2U
#define LONGEST_GAP 24U

struct mention {
	size_t file_order;
	const struct source_frame *frame;
	struct annotated_instruction *instruction;
};

struct mentions VEC_OF(struct mention);

static int compare_mentions(const void *left, const void *right)
{
	const struct mention *a = left, *b = right;

	return compare_numbers(a->file_order, b->file_order) ?:
		       compare_numbers(a->frame->line, b->frame->line);
}

/* Numbers the files in order of first sight, from 1. 0 when out of memory. */
static size_t order_of(struct map *files, const char *file)
{
	struct map_entry *entry = map_put(files, (uintptr_t)file);

	if (entry && !entry->number)
		entry->number = files->len;
	return entry ? entry->number : 0;
}

static int list_mentions(struct annotation *annotation, struct mentions *mentions)
{
	auto_call(map_free) struct map files = { 0 };

	vec_for_each(instruction, &annotation->instructions) {
		const struct source_frame *innermost =
			binary_source(annotation->procedure->module->binary, instruction->place);
		const struct source_frame *own = source_own_frame(innermost), *outermost = own;

		if (!own || !own->line)
			continue;
		while (outermost->caller)
			outermost = outermost->caller;
		order_of(&files, outermost->file);
		instruction->inlined = innermost->caller ? innermost->function : NULL;

		struct mention mention = { order_of(&files, own->file), own, instruction };

		if (!mention.file_order || vec_push(mentions, mention) < 0)
			return -ENOMEM;
	}
	vec_sort(mentions, compare_mentions);
	return 0;
}

/* Adds the lines from @first up to, but not including, @end, as far as the file has them. */
static int add_context(struct annotation *annotation, struct symbols *symbols, const char *file,
		       unsigned int first, unsigned int end)
{
	for (unsigned int number = first; number < end; number++) {
		struct annotated_line line = { file, number,
					       symbols_indented_line(symbols, file, number) };

		if (line.text && vec_push(&annotation->lines, line) < 0)
			return -ENOMEM;
	}
	return 0;
}

/* Either may be NULL. */
static int add_between(struct annotation *annotation, struct symbols *symbols,
		       const struct source_frame *last, const struct source_frame *next)
{
	if (last && next && last->file == next->file && next->line - last->line <= LONGEST_GAP)
		return add_context(annotation, symbols, last->file, last->line + 1, next->line);
	if (last && add_context(annotation, symbols, last->file, last->line + 1,
				last->line + 1 + CONTEXT_LINES) < 0)
		return -ENOMEM;
	return next ? add_context(annotation, symbols, next->file,
				  next->line - min_of(next->line, CONTEXT_LINES), next->line) :
		      0;
}

int annotation_find_lines(struct annotation *annotation, struct symbols *symbols)
{
	auto_vec struct mentions mentions = { 0 };
	const struct source_frame *last = NULL;

	if (list_mentions(annotation, &mentions) < 0)
		return -ENOMEM;
	vec_for_each(mention, &mentions) {
		const struct source_frame *own = mention->frame;

		if (!last || last->file != own->file || last->line != own->line) {
			struct annotated_line line = {
				own->file, own->line,
				symbols_indented_line(symbols, own->file, own->line), true
			};

			if (add_between(annotation, symbols, last, own) < 0 ||
			    vec_push(&annotation->lines, line) < 0)
				return -ENOMEM;
		}
		mention->instruction->line_index = annotation->lines.len - 1;
		last = own;
	}
	return add_between(annotation, symbols, last, NULL);
}
