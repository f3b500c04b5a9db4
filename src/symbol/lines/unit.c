/* The lines and inlined calls of one compilation unit, read when an address first falls in it. */
#include <dwarf.h>
#include <fcntl.h>
#include <limits.h>

#include "base/file.h"
#include "base/text.h"
#include "symbol/demangle.h"
#include "symbol/lines/lines.h"
#include "symbol/source/source.h"

#define NESTING_LIMIT 256

/* A function, or one inlined call of a function. */
struct scope {
	Dwarf_Die die;
	struct scope *inlined_in;
	const struct source_frame *call; /* the line in @inlined_in, once it is known */
	struct ranges calls; /* of a function: those inlined in it at any depth, by address */
	bool has_calls;
};

static const char *string_attribute(Dwarf_Die *die, unsigned int name)
{
	Dwarf_Attribute attribute;

	return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

/* 0 if it is missing. */
static Dwarf_Word number_attribute(Dwarf_Die *die, unsigned int name)
{
	Dwarf_Attribute attribute;
	Dwarf_Word number;

	return dwarf_formudata(dwarf_attr(die, name, &attribute), &number) == 0 ? number : 0;
}

/* Makes it *@scope if @die has code. 0 or -ENOMEM. */
static int add_scope(struct arena *arena, struct ranges *ranges, Dwarf_Die *die,
		     struct scope **scope, uint32_t depth)
{
	size_t first = ranges->len;
	int count = lines_add_ranges(ranges, die, NULL, depth);

	if (count <= 0)
		return count;

	struct scope *added = arena_alloc(arena, sizeof(*added));

	if (!added) {
		ranges->len = first;
		return -ENOMEM;
	}
	*added = (struct scope){ *die, .inlined_in = *scope };
	for (size_t i = first; i < ranges->len; i++)
		ranges->at[i].item = added;
	*scope = added;
	return 0;
}

/* Adds the functions that lie inside others if @nested, and otherwise the rest. */
// NOLINTNEXTLINE(misc-no-recursion): the depth is limited
static int index_functions(struct arena *arena, struct ranges *functions, Dwarf_Die *parent,
			   bool nested, bool inside, uint32_t depth)
{
	Dwarf_Die die;

	if (depth > NESTING_LIMIT || dwarf_child(parent, &die) != 0)
		return 0;
	do {
		bool is_function = dwarf_tag(&die) == DW_TAG_subprogram;
		struct scope *scope = NULL;

		if (is_function && inside == nested &&
		    add_scope(arena, functions, &die, &scope, depth) < 0)
			return -ENOMEM;
		if ((nested || !is_function) &&
		    index_functions(arena, functions, &die, nested, inside || is_function,
				    depth + 1) < 0)
			return -ENOMEM;
	} while (dwarf_siblingof(&die, &die) == 0);
	return 0;
}

// NOLINTNEXTLINE(misc-no-recursion): the depth is limited
static int index_calls(struct arena *arena, struct ranges *calls, Dwarf_Die *parent,
		       struct scope *outer, uint32_t depth)
{
	Dwarf_Die die;

	if (depth > NESTING_LIMIT || dwarf_child(parent, &die) != 0)
		return 0;
	do {
		int tag = dwarf_tag(&die);
		struct scope *scope = outer;

		if (tag == DW_TAG_inlined_subroutine &&
		    add_scope(arena, calls, &die, &scope, depth) < 0)
			return -ENOMEM;
		if ((tag == DW_TAG_inlined_subroutine || tag == DW_TAG_lexical_block ||
		     tag == DW_TAG_try_block || tag == DW_TAG_catch_block) &&
		    index_calls(arena, calls, &die, scope, depth + 1) < 0)
			return -ENOMEM;
	} while (dwarf_siblingof(&die, &die) == 0);
	return 0;
}

/* Out of memory, an index is merely incomplete. */
static void add_functions(struct arena *arena, struct unit *unit, bool nested)
{
	index_functions(arena, &unit->functions, &unit->top, nested, false, 0);
	ranges_sort(&unit->functions);
	ranges_link(&unit->functions);
}

static bool is_special_file(const char *outer, const char *directory, const char *name)
{
	char path[PATH_MAX];

	if (snprintf(path, sizeof(path), "%s/%s/%s", directory[0] == '/' ? "" : outer, directory,
		     name) >= PATH_MAX)
		return true;

	auto_close int fd = file_open_stored(AT_FDCWD, name[0] == '/' ? name : path, 0);

	return fd == -EINVAL;
}

/* libdw opens the .dwo file, beside the binary or where it was compiled, whatever is there. */
static bool find_split_unit(const struct lines *lines, Dwarf_Die *skeleton, Dwarf_Die *split)
{
	const char *directory = string_attribute(skeleton, DW_AT_comp_dir) ?: "";
	Dwarf_Attribute attribute;
	const char *name =
		dwarf_formstring(dwarf_attr(skeleton, DW_AT_dwo_name, &attribute) ?:
					 dwarf_attr(skeleton, DW_AT_GNU_dwo_name, &attribute));

	return name && !is_special_file(lines->directory, "", name) &&
	       !is_special_file(lines->directory, directory, name) &&
	       dwarf_cu_info(skeleton->cu, NULL, NULL, NULL, split, NULL, NULL, NULL) == 0 &&
	       split->addr && !lines_link_onward(dwarf_cu_getdwarf(split->cu));
}

static void read_unit(struct binary *binary, struct unit *unit)
{
	struct arena *arena = &binary->store->arena;
	Dwarf_Die top = unit->die;
	uint8_t type = 0;

	unit->is_read = true;
	if (dwarf_getsrcfiles(&unit->die, &unit->files, &unit->file_count) == 0)
		unit->paths = arena_alloc(arena, unit->file_count * sizeof(*unit->paths));
	dwarf_cu_info(top.cu, NULL, &type, NULL, NULL, NULL, NULL, NULL);
	if (type == DW_UT_skeleton && !find_split_unit(binary->lines, &unit->die, &top)) {
		binary->lines_trouble = TROUBLE_NO_SPLIT_FILE;
		top = unit->die;
	}
	unit->top = top;
	add_functions(arena, unit, false);
}

Dwarf_Die *unit_top(struct binary *binary, struct unit *unit)
{
	if (!unit->is_read)
		read_unit(binary, unit);
	return &unit->top;
}

/* Looks inside functions only if it must: gcc puts a lambda's code in a class in a function. */
static struct scope *find_function(struct binary *binary, struct unit *unit, uint64_t address)
{
	unit_top(binary, unit);
	if (!unit->has_nested && !ranges_find(&unit->functions, address)) {
		unit->has_nested = true;
		add_functions(&binary->store->arena, unit, true);
	}
	return ranges_find(&unit->functions, address);
}

static struct scope *find_scope(struct binary *binary, struct unit *unit, uint64_t address)
{
	struct scope *function = find_function(binary, unit, address);

	if (!function)
		return NULL;
	if (!function->has_calls) {
		function->has_calls = true;
		index_calls(&binary->store->arena, &function->calls, &function->die, function, 0);
		ranges_sort(&function->calls);
		ranges_link(&function->calls);
	}
	return ranges_find(&function->calls, address) ?: function;
}

Dwarf_Die *binary_function_die(struct binary *binary, uint64_t address)
{
	struct unit *unit =
		binary_dwarf(binary) ? ranges_find(&binary->lines->unit_ranges, address) : NULL;
	struct scope *function = unit ? find_function(binary, unit, address) : NULL;

	return function ? &function->die : NULL;
}

void unit_free(struct unit *unit)
{
	vec_for_each(range, &unit->functions)
		vec_free(&((struct scope *)range->item)->calls);
	vec_free(&unit->functions);
}

static const char *file_path(struct binary *binary, struct unit *unit, size_t index)
{
	if (!unit->paths || index >= unit->file_count)
		return NULL;
	if (!unit->paths[index]) {
		Dwarf_Attribute directory;

		unit->paths[index] = source_path(
			binary,
			dwarf_formstring(dwarf_attr(&unit->die, DW_AT_comp_dir, &directory)),
			dwarf_filesrc(unit->files, index, NULL, NULL));
	}
	return unit->paths[index];
}

static const char *scope_name(struct symbols *store, struct scope *scope)
{
	const char *linkage = string_attribute(&scope->die, DW_AT_linkage_name) ?:
				      string_attribute(&scope->die, DW_AT_MIPS_linkage_name);

	/* In C it is only an assembler label, such as glibc's "__GI_memcpy". */
	if (!linkage || !(text_after(linkage, "_Z") || text_after(linkage, "_R")))
		return string_attribute(&scope->die, DW_AT_name);

	struct map_entry *known = map_put(&store->demangled, (uintptr_t)linkage);

	if (known && !known->pointer)
		known->pointer = (void *)demangle(&store->arena, linkage);
	return known ? known->pointer : linkage;
}

/* A line of @scope, which may be NULL, with the calls that lead to it. */
// NOLINTNEXTLINE(misc-no-recursion): no deeper than index_calls()
static const struct source_frame *new_frame(struct binary *binary, struct unit *unit,
					    struct scope *scope, size_t file, unsigned int line)
{
	const char *path = file_path(binary, unit, file);
	struct symbols *store = binary->store;
	struct source_frame *frame = path ? arena_alloc(&store->arena, sizeof(*frame)) : NULL;

	if (!frame)
		return NULL;
	*frame = (struct source_frame){ .file = path, .line = line };
	if (!scope)
		return frame;
	if (scope->inlined_in && !scope->call)
		scope->call =
			new_frame(binary, unit, scope->inlined_in,
				  number_attribute(&scope->die, DW_AT_call_file),
				  (unsigned int)number_attribute(&scope->die, DW_AT_call_line));
	frame->function = scope_name(store, scope);
	frame->caller = scope->call;
	return frame;
}

const struct source_frame *unit_frame(struct binary *binary, struct unit *unit, uint64_t address)
{
	unit_top(binary, unit);

	Dwarf_Line *row = dwarf_getsrc_die(&unit->die, address);
	Dwarf_Files *files;
	size_t file;
	int line;

	if (dwarf_line_file(row, &files, &file) < 0 || dwarf_lineno(row, &line) < 0)
		return NULL;
	return new_frame(binary, unit, find_scope(binary, unit, address), file, (unsigned int)line);
}
