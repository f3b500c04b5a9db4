/* The lines and inlined calls of one compilation unit, read when an address first falls in it. */
#include <dwarf.h>
#include <limits.h>

#include "base/text.h"
#include "symbol/demangle.h"
#include "symbol/lines.h"
#include "symbol/source.h"

#define NESTING_LIMIT 256

/* A function, or one inlined call of a function. */
struct scope {
	Dwarf_Die die;
	struct scope *inlined_in;
	const struct source_frame *call; /* the line in @inlined_in, once it is known */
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

/* Gives 1 and makes it *@scope if @die has code, 0 if it has none, or -ENOMEM. */
static int add_scope(struct arena *arena, struct unit *unit, Dwarf_Die *die, struct scope **scope,
		     uint32_t depth)
{
	size_t first = unit->scopes.len;
	int count = lines_add_ranges(&unit->scopes, die, NULL, depth);

	if (count <= 0)
		return count;

	struct scope *added = arena_alloc(arena, sizeof(*added));

	if (!added)
		return -ENOMEM;
	added->die = *die;
	added->inlined_in = dwarf_tag(die) == DW_TAG_inlined_subroutine ? *scope : NULL;
	for (size_t i = first; i < unit->scopes.len; i++)
		unit->scopes.at[i].item = added;
	*scope = added;
	return 1;
}

/*
 * Goes everywhere, since gcc puts the code of a lambda inside a class inside a function.
 * @outer is NULL outside functions, and inside those that the linker discarded.
 */
// NOLINTNEXTLINE(misc-no-recursion): the depth is limited
static int index_scopes(struct arena *arena, struct unit *unit, Dwarf_Die *parent,
			struct scope *outer, uint32_t depth)
{
	Dwarf_Die die;

	if (depth > NESTING_LIMIT || dwarf_child(parent, &die) != 0)
		return 0;
	do {
		int tag = dwarf_tag(&die);
		struct scope *scope = tag == DW_TAG_subprogram ? NULL : outer;

		if ((tag == DW_TAG_subprogram || (tag == DW_TAG_inlined_subroutine && outer)) &&
		    add_scope(arena, unit, &die, &scope, depth) < 0)
			return -ENOMEM;
		if (index_scopes(arena, unit, &die, scope, depth + 1) < 0)
			return -ENOMEM;
	} while (dwarf_siblingof(&die, &die) == 0);
	return 0;
}

static bool is_special_file(const char *outer, const char *directory, const char *name)
{
	char path[PATH_MAX];
	struct stat status;

	snprintf(path, sizeof(path), "%s/%s/%s", directory[0] == '/' ? "" : outer, directory, name);
	return stat(name[0] == '/' ? name : path, &status) == 0 && !S_ISREG(status.st_mode);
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
	       split->addr;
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
	if (index_scopes(arena, unit, &top, NULL, 0) < 0)
		vec_free(&unit->scopes);
	ranges_sort(&unit->scopes);
	ranges_link(&unit->scopes);
}

Dwarf_Die *unit_top(struct binary *binary, struct unit *unit)
{
	if (!unit->is_read)
		read_unit(binary, unit);
	return &unit->top;
}

Dwarf_Die *binary_function_die(struct binary *binary, uint64_t address)
{
	struct unit *unit =
		binary_dwarf(binary) ? ranges_find(&binary->lines->unit_ranges, address) : NULL;

	if (!unit)
		return NULL;
	unit_top(binary, unit);

	struct scope *scope = ranges_find(&unit->scopes, address);

	while (scope && scope->inlined_in)
		scope = scope->inlined_in;
	return scope ? &scope->die : NULL;
}

static const char *file_path(struct symbols *store, struct unit *unit, size_t index)
{
	if (!unit->paths || index >= unit->file_count)
		return NULL;
	if (!unit->paths[index]) {
		Dwarf_Attribute directory;

		unit->paths[index] = source_path(
			store, dwarf_formstring(dwarf_attr(&unit->die, DW_AT_comp_dir, &directory)),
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
// NOLINTNEXTLINE(misc-no-recursion): no deeper than index_scopes()
static const struct source_frame *new_frame(struct symbols *store, struct unit *unit,
					    struct scope *scope, size_t file, unsigned int line)
{
	const char *path = file_path(store, unit, file);
	struct source_frame *frame = path ? arena_alloc(&store->arena, sizeof(*frame)) : NULL;

	if (!frame)
		return NULL;
	*frame = (struct source_frame){ .file = path, .line = line };
	if (!scope)
		return frame;
	if (scope->inlined_in && !scope->call)
		scope->call =
			new_frame(store, unit, scope->inlined_in,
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
	return new_frame(binary->store, unit, ranges_find(&unit->scopes, address), file,
			 (unsigned int)line);
}
