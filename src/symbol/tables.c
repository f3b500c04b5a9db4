#include "symbol/tables.h"

#include <inttypes.h>

#include "base/text.h"
#include "symbol/demangle.h"
#include "symbol/kernel/kernel.h"

const char plt_linkage[] = "[plt]";

/*
 * The name with the fewest leading underscores; then the most exposed; then, of exported names,
 * the shortest ("open", not "open64"), and of local ones the longest, which says the most.
 */
uint32_t table_rank(const char *name, enum exposure exposure)
{
	uint32_t underscores = (uint32_t)min_of(strspn(name, "_"), (size_t)UINT8_MAX - 1);
	uint32_t length = (uint32_t)strnlen(name, UINT8_MAX);

	if (text_after(name, "__GI_")) /* glibc's aliases for its own use */
		return 1;
	return (UINT8_MAX - underscores) << 16 | (uint32_t)exposure << 8 |
	       (exposure == EXPOSURE_LOCAL ? length : UINT8_MAX - length);
}

int table_add(struct binary *binary, struct ranges *table, struct function function, uint32_t rank)
{
	struct function *copy = arena_alloc(&binary->arena, sizeof(*copy));

	if (!copy)
		return -ENOMEM;
	*copy = function;
	copy->size = min_of(copy->size, UINT64_MAX - copy->start);
	return vec_push(table, (struct range){ copy->start, copy->start + copy->size, copy, rank });
}

int table_add_boundary(struct ranges *table, uint64_t place)
{
	return vec_push(table, (struct range){ .start = place, .end = place });
}

/*
 * Gives a symbol of size 0 its extent: none if it is a label inside a named function; that of the
 * unwind entry that it starts; otherwise up to @next, within any unwind entry around it.
 */
static uint64_t guess_end(uint64_t start, const struct range *around, uint64_t next)
{
	if (!around)
		return start + min_of(next - start, GUESSED_SIZE_LIMIT);
	if (((struct function *)around->item)->linkage)
		return start;
	return around->start == start ? around->end : min_of(around->end, next);
}

static void settle_extents(struct ranges *table)
{
	const struct range *around = NULL; /* the sized range that reaches furthest so far */
	size_t next = 0;

	ranges_sort(table);
	vec_for_each(range, table) {
		struct function *function = range->item;

		while (next < table->len && table->at[next].start <= range->start)
			next++;
		if (around && around->end <= range->start)
			around = NULL;
		if (!function)
			continue;
		if (!function->size) {
			range->end =
				guess_end(range->start, around,
					  next < table->len ? table->at[next].start : UINT64_MAX);
			function->size = range->end - range->start;
		} else if (around && range->end <= around->end && !function->linkage) {
			range->end = range->start; /* an unwind entry for part of a function */
		} else if (!around || range->end >= around->end) {
			around = range;
		}
	}
	ranges_link(table);
}

void table_finish(struct binary *binary, struct ranges *table, int status)
{
	if (status < 0) {
		vec_free(table);
		binary->names_trouble = TROUBLE_UNREADABLE;
		binary->error = -status;
	}
	settle_extents(table);
}

static struct function *find_jit_function(struct binary *binary, uint64_t place)
{
	struct function *function = ranges_find(&binary->functions, place);

	binary->functions_read = true;
	if (function)
		return function;

	int gained = jit_read_functions(binary);

	if (gained)
		table_finish(binary, &binary->functions, gained);
	return ranges_find(&binary->functions, place);
}

static struct function *find_plt_entry(struct binary *binary, uint64_t place)
{
	if (!binary->plt_read) {
		binary->plt_read = true;
		table_finish(binary, &binary->plt_entries, plt_read_entries(binary));
	}
	return ranges_find(&binary->plt_entries, place);
}

struct function *binary_function(struct binary *binary, uint64_t place)
{
	if (binary->kind == BINARY_JIT)
		return find_jit_function(binary, place);
	if (binary->kind == BINARY_KERNEL)
		return kernel_function(binary, place);
	if (!binary->functions_read) {
		binary->functions_read = true;
		table_finish(binary, &binary->functions, elf_read_functions(binary));
	}

	struct function *function = ranges_find(&binary->functions, place);

	if (function && function->linkage == plt_linkage)
		return find_plt_entry(binary, place) ?: function;
	if (binary->stripped && !binary->names_trouble && !(function && function->linkage))
		binary->names_trouble = TROUBLE_STRIPPED;
	return function;
}

const char *function_name(struct binary *binary, struct function *function)
{
	struct arena *arena = &binary->store->arena;

	if (function->name)
		return function->name;
	if (function->linkage)
		function->name = demangle(arena, function->linkage);
	else
		function->name = arena_printf(arena, "%s+0x%" PRIx64, text_basename(binary->path),
					      function->start);
	return function->name ?: "[unknown]";
}
