#include "symbol/cfi/cfi.h"

#include <dwarf.h>

#include "base/text.h"
#include "symbol/binary.h"
#include "symbol/locate/locate.h"

/* The loader's and musl's entry code has no rules, and is no longer than this. */
#define ENTRY_CODE_SIZE 96

struct cfi_table {
	struct binary *binary;
	struct elf_file *file;
	Dwarf_CFI *eh_frame;
	Dwarf *debug; /* for .debug_frame, which is sought only if .eh_frame fails */
	bool debug_sought;
	struct map rules; /* by place */
};

static const struct cfi_rule outermost = { CFI_OUTERMOST };
static const struct cfi_rule signal_return = { CFI_SIGNAL_RETURN, .interrupted = true };
static const struct cfi_rule undescribed = { CFI_UNDESCRIBED };
static const struct cfi_rule generated = { CFI_GENERATED };
static const struct cfi_rule no_file = { CFI_NO_FILE };

static struct cfi_table *table_of(struct cfi_cache *cache, struct binary *binary)
{
	struct map_entry *entry = map_put(&cache->tables, (uintptr_t)binary);

	if (!entry || entry->pointer)
		return entry ? entry->pointer : NULL;

	struct cfi_table *table = entry->pointer = arena_alloc(&cache->arena, sizeof(*table));

	if (table && binary->kind == BINARY_FILE) {
		table->binary = binary;
		table->file = locate_file(binary);
		table->eh_frame = table->file ? dwarf_getcfi_elf(table->file->elf) : NULL;
	}
	return table;
}

static bool has_debug_frame(const struct elf_file *file)
{
	return file && (elf_file_section(file, ".debug_frame", NULL) ||
			elf_file_section(file, ".zdebug_frame", NULL));
}

static Dwarf_CFI *debug_frame(struct cfi_table *table)
{
	if (!table->debug_sought) {
		const struct elf_file *file = has_debug_frame(table->file) ?
						      table->file :
						      locate_debug_file(table->binary);

		table->debug_sought = true;
		if (has_debug_frame(file))
			table->debug = dwarf_begin(file->fd, DWARF_C_READ);
	}
	return table->debug ? dwarf_getcfi(table->debug) : NULL;
}

static struct cfi_expression keep(struct arena *arena, const Dwarf_Op *ops, size_t count)
{
	const Dwarf_Op *copy = count ? arena_copy(arena, ops, count * sizeof(*ops)) : NULL;

	return (struct cfi_expression){ copy, copy ? count : 0 };
}

/* libdw calls some preserved registers undefined, so that counts for the return address alone. */
static const struct cfi_rule *compile(struct arena *arena, Dwarf_Frame *frame)
{
	struct cfi_saved saved[CFI_REGISTERS];
	struct cfi_rule rule = { CFI_DESCRIBED };
	int return_register = dwarf_frame_info(frame, NULL, NULL, &rule.interrupted);
	Dwarf_Op space[3], *ops;
	size_t count;

	if (return_register < 0 || return_register >= CFI_REGISTERS ||
	    dwarf_frame_cfa(frame, &ops, &count) != 0)
		return &undescribed;
	rule.return_register = (unsigned int)return_register;
	rule.frame = keep(arena, ops, count);
	for (int number = 0; number < CFI_REGISTERS; number++) {
		if (dwarf_frame_register(frame, number, space, &ops, &count) != 0)
			return &undescribed;
		if (!count && ops && number == return_register)
			return &outermost;
		if (count)
			saved[rule.saved_count++] = (struct cfi_saved){
				.number = (unsigned int)number,
				.in_memory = ops[count - 1].atom != DW_OP_stack_value &&
					     ops[count - 1].atom != DW_OP_regx,
				.where = keep(arena, ops, count),
			};
	}
	rule.saved = arena_copy(arena, saved, rule.saved_count * sizeof(*saved));
	return (rule.saved ? arena_copy(arena, &rule, sizeof(rule)) : NULL) ?: &no_file;
}

/* Whether @place is in a call of rt_sigreturn, or is the byte before one. */
static bool returns_from_signal(const struct elf_file *file, uint64_t place)
{
	static const uint8_t x86[] = { 0x48, 0xc7, 0xc0, 0x0f, 0, 0, 0, 0x0f, 0x05 };
	static const uint8_t arm[] = { 0x68, 0x11, 0x80, 0xd2, 0x01, 0, 0, 0xd4 };
	bool is_arm = file->header.e_machine == EM_AARCH64;
	size_t size = is_arm ? sizeof(arm) : sizeof(x86);
	uint8_t code[2 * sizeof(x86)];

	return place >= size &&
	       pread(file->fd, code, 2 * size, (off_t)(place - size + 1)) == (ssize_t)(2 * size) &&
	       memmem(code, 2 * size, is_arm ? arm : x86, size);
}

static const struct cfi_rule *work_out(struct cfi_cache *cache, struct cfi_table *table,
				       uint64_t place)
{
	auto_free Dwarf_Frame *frame = NULL;
	uint64_t address;

	if (!elf_file_address(table->file, place, &address))
		return &undescribed;
	/* Where arm64's vDSO has rules for it, they leave out the interrupted function. */
	if (text_equal(table->binary->path, VDSO_PATH) && returns_from_signal(table->file, place))
		return &signal_return;
	if (dwarf_cfi_addrframe(table->eh_frame, address, &frame) == 0)
		return compile(&cache->arena, frame);
	if (returns_from_signal(table->file, place))
		return &signal_return;
	if (dwarf_cfi_addrframe(debug_frame(table), address, &frame) == 0)
		return compile(&cache->arena, frame);
	return address - table->file->header.e_entry < ENTRY_CODE_SIZE ? &outermost : &undescribed;
}

const struct cfi_rule *cfi_find(struct cfi_cache *cache, struct binary *binary, uint64_t place)
{
	struct cfi_table *table = table_of(cache, binary);

	if (binary->kind == BINARY_JIT)
		return &generated;
	if (!table || !table->file)
		return &no_file;

	struct map_entry *entry = map_put(&table->rules, place);

	if (entry && !entry->pointer)
		entry->pointer = (void *)work_out(cache, table, place);
	return entry ? entry->pointer : &no_file;
}

void cfi_cache_free(struct cfi_cache *cache)
{
	map_for_each(entry, &cache->tables) {
		struct cfi_table *table = entry->pointer;

		if (!table)
			continue;
		dwarf_cfi_end(table->eh_frame);
		dwarf_end(table->debug);
		map_free(&table->rules);
	}
	map_free(&cache->tables);
	arena_free(&cache->arena);
}
