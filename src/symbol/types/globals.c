#include "symbol/types/globals.h"

#include <dwarf.h>

#include "symbol/demangle.h"
#include "symbol/locate/locate.h"
#include "symbol/tables.h"

#define NESTING_LIMIT 64

static void read_symbols(struct globals *globals, const struct elf_file *file, const char *section)
{
	GElf_Shdr table = { 0 };
	Elf_Data *data = elf_getdata(elf_file_section(file, section, &table), NULL);
	GElf_Sym symbol;

	for (int i = 0; gelf_getsym(data, i, &symbol); i++) {
		if (GELF_ST_TYPE(symbol.st_info) != STT_OBJECT || symbol.st_shndx == SHN_UNDEF ||
		    symbol.st_value + symbol.st_size <= symbol.st_value)
			continue;

		const char *name = elf_strptr(file->elf, table.sh_link, symbol.st_name);
		struct global *global = arena_alloc(&globals->arena, sizeof(*global));

		if (!name || !name[0] || !global)
			continue;
		*global = (struct global){ name, symbol.st_value, symbol.st_size };
		if (vec_push(&globals->symbols,
			     (struct range){ symbol.st_value, symbol.st_value + symbol.st_size,
					     global, table_rank(name, EXPOSURE_GLOBAL) }) < 0)
			return;
	}
}

static void read_all_symbols(struct globals *globals)
{
	const struct elf_file *file = locate_file(globals->binary);

	globals->symbols_read = true;
	if (!file || elf_file_changed(file))
		return;
	read_symbols(globals, file, ".symtab");
	if (!globals->symbols.len && locate_debug_file(globals->binary))
		read_symbols(globals, globals->binary->debug_file, ".symtab");
	if (!globals->symbols.len)
		read_symbols(globals, file, ".dynsym");
	ranges_sort(&globals->symbols);
	ranges_link(&globals->symbols);
}

static void take_variable(struct globals *globals, Dwarf_Die *variable)
{
	Dwarf_Attribute location, indirect;
	Dwarf_Op *ops;
	size_t count;

	if (!dwarf_attr(variable, DW_AT_location, &location) ||
	    dwarf_getlocation(&location, &ops, &count) < 0 || count < 1 || count > 2)
		return;

	Dwarf_Addr address = ops->number;

	if (ops->atom != DW_OP_addr && (dwarf_getlocation_attr(&location, ops, &indirect) < 0 ||
					dwarf_formaddr(&indirect, &address) < 0))
		return;
	/* LLVM merges neighbours, and gives each an offset. */
	if (count == 2 && ops[1].atom != DW_OP_plus_uconst)
		return;
	address += count == 2 ? ops[1].number : 0;

	struct global *global = ranges_find(&globals->symbols, address);

	if (global && global->address == address && !global->variable.addr)
		global->variable = *variable;
}

// NOLINTNEXTLINE(misc-no-recursion): the depth is limited
static void take_variables(struct globals *globals, Dwarf_Die *parent, int depth)
{
	Dwarf_Die die;

	for (int more = dwarf_child(parent, &die); more == 0 && depth < NESTING_LIMIT;
	     more = dwarf_siblingof(&die, &die)) {
		int tag = dwarf_tag(&die);

		if (tag == DW_TAG_variable)
			take_variable(globals, &die);
		else if (tag == DW_TAG_namespace || tag == DW_TAG_subprogram ||
			 tag == DW_TAG_lexical_block || tag == DW_TAG_module)
			take_variables(globals, &die, depth + 1);
	}
}

static void read_unit(struct globals *globals, struct unit *unit)
{
	struct map_entry *read = unit ? map_put(&globals->units_read, (uintptr_t)unit) : NULL;

	if (read && !read->number++)
		take_variables(globals, unit_top(globals->binary, unit), 0);
}

/* DWARF has no index of variables by address, so units are read until one has it. */
static void describe(struct globals *globals, struct global *global, uint64_t code)
{
	global->sought = true;
	if (binary_dwarf(globals->binary)) {
		read_unit(globals, ranges_find(&globals->binary->lines->unit_ranges, code));
		vec_for_each(unit, &globals->binary->lines->units)
			if (!global->variable.addr)
				read_unit(globals, *unit);
	}
	global->name = (global->variable.addr ? dwarf_diename(&global->variable) : NULL) ?:
			       demangle(&globals->arena, global->name);
}

struct global *globals_find_symbol(struct globals *globals, uint64_t address)
{
	if (!globals->symbols_read)
		read_all_symbols(globals);
	return ranges_find(&globals->symbols, address);
}

struct global *globals_find(struct globals *globals, uint64_t address, uint64_t code)
{
	struct global *global = globals_find_symbol(globals, address);

	if (global && !global->sought)
		describe(globals, global, code);
	return global;
}

void globals_free(struct globals *globals)
{
	vec_free(&globals->symbols);
	map_free(&globals->units_read);
	arena_free(&globals->arena);
}
