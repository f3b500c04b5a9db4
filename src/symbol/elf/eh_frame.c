/* The extents of functions from the unwind table, which stripping leaves in place. */
#include <dwarf.h>
#include <elfutils/libdw.h>

#include "base/cursor.h"
#include "symbol/tables.h"

#define FORMAT_MASK 0x0f
#define BASE_MASK 0x70

/* A number in one of the fixed-size DW_EH_PE formats. Linkers write no others here. */
static uint64_t take_number(struct cursor *c, uint8_t encoding, size_t address_size)
{
	switch (encoding & FORMAT_MASK) {
	case DW_EH_PE_absptr:
		return cursor_unsigned(c, address_size);
	case DW_EH_PE_udata4:
		return cursor_u32(c);
	case DW_EH_PE_sdata4:
		return (uint64_t)(int32_t)cursor_u32(c);
	case DW_EH_PE_udata8:
	case DW_EH_PE_sdata8:
		return cursor_u64(c);
	default:
		cursor_fail(c, "an address has an unknown encoding");
		return 0;
	}
}

/* How the entries that refer to @cie encode their addresses. */
static uint8_t address_encoding(const Dwarf_CIE *cie, size_t address_size)
{
	struct cursor c = cursor_over(cie->augmentation_data, cie->augmentation_data_size, 0);

	for (const char *letter = cie->augmentation; *letter; letter++) {
		if (*letter == 'R')
			return cursor_u8(&c);
		if (*letter == 'L')
			cursor_take(&c, 1);
		if (*letter == 'P')
			take_number(&c, cursor_u8(&c), address_size);
	}
	return DW_EH_PE_absptr;
}

/* @c is at the entry's first field, and its offsets are addresses. */
static int add_function(struct binary *binary, struct cursor *c, uint8_t encoding,
			size_t address_size)
{
	uint64_t base = (encoding & BASE_MASK) == DW_EH_PE_pcrel ? cursor_offset(c) : 0;
	uint64_t address = base + take_number(c, encoding, address_size);
	struct function function = { .size = take_number(c, encoding, address_size) };

	if (!function.size || !elf_file_offset(binary->file, address, &function.start))
		return 0;
	return table_add(binary, &binary->functions, function, 0);
}

int eh_frame_read_functions(struct binary *binary)
{
	const struct elf_file *file = binary->file;
	size_t address_size = gelf_fsize(file->elf, ELF_T_ADDR, 1, EV_CURRENT);
	GElf_Shdr header;
	Elf_Data *data = elf_rawdata(elf_file_section(file, ".eh_frame", &header), NULL);
	auto_call(map_free) struct map encodings = { 0 }; /* by the offset of a CIE */
	Dwarf_CFI_Entry entry;
	Dwarf_Off next;

	for (Dwarf_Off at = 0;
	     data && dwarf_next_cfi(file->header.e_ident, data, true, at, &next, &entry) == 0;
	     at = next) {
		if (dwarf_cfi_cie_p(&entry)) {
			struct map_entry *encoding = map_put(&encodings, at);

			if (!encoding)
				return -ENOMEM;
			encoding->number = address_encoding(&entry.cie, address_size);
			continue;
		}

		const struct map_entry *encoding = map_find(&encodings, entry.fde.CIE_pointer);
		struct cursor c = cursor_over(
			entry.fde.start, (size_t)(entry.fde.end - entry.fde.start),
			header.sh_addr + (size_t)(entry.fde.start - (const uint8_t *)data->d_buf));

		if (encoding &&
		    add_function(binary, &c, (uint8_t)encoding->number, address_size) < 0)
			return -ENOMEM;
	}
	return 0;
}
