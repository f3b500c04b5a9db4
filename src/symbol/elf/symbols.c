/* Functions from .symtab and .dynsym. */
#include "base/text.h"
#include "symbol/elf/compressed.h"
#include "symbol/locate/locate.h"
#include "symbol/tables.h"

#define VERSION_HIDDEN 0x8000

/* Assembly often leaves its functions without a type. arm64's "$x" only marks where code is. */
static bool is_code_label(Elf *elf, const GElf_Sym *symbol, const char *name)
{
	GElf_Shdr section;

	return name[0] != '$' && !text_after(name, ".L") &&
	       gelf_getshdr(elf_getscn(elf, symbol->st_shndx), &section) &&
	       (section.sh_flags & SHF_EXECINSTR) &&
	       symbol->st_value - section.sh_addr < section.sh_size;
}

/* The name of @symbol if it is a function that this file defines, or NULL. */
static const char *name_if_function(Elf *elf, const GElf_Shdr *table, const GElf_Sym *symbol)
{
	int type = GELF_ST_TYPE(symbol->st_info);

	if (symbol->st_shndx == SHN_UNDEF ||
	    (type != STT_FUNC && type != STT_GNU_IFUNC && type != STT_NOTYPE))
		return NULL;

	const char *name = elf_strptr(elf, table->sh_link, symbol->st_name);

	if (!name || !name[0] || (type == STT_NOTYPE && !is_code_label(elf, symbol, name)))
		return NULL;
	return name;
}

/* An old version is "name@V" in .symtab, where the current one is "name@@V". */
static enum exposure exposure_of(const GElf_Sym *symbol, const char *name, GElf_Versym version)
{
	const char *at = strchr(name, '@');

	if (GELF_ST_BIND(symbol->st_info) == STB_LOCAL)
		return EXPOSURE_LOCAL;
	if ((version & VERSION_HIDDEN) || (at && at[1] != '@'))
		return EXPOSURE_OLD_VERSION;
	return GELF_ST_BIND(symbol->st_info) == STB_WEAK ? EXPOSURE_WEAK : EXPOSURE_GLOBAL;
}

/* @source is the binary's file or its debug file, whose own offsets mean nothing. */
static int read_table(struct binary *binary, const struct elf_file *source, const char *table_name)
{
	GElf_Shdr table = { 0 };
	Elf_Data *symbols = elf_getdata(elf_file_section(source, table_name, &table), NULL);
	Elf_Scn *versions =
		table.sh_type == SHT_DYNSYM ? elf_file_section(source, ".gnu.version", NULL) : NULL;
	Elf_Data *version_data = elf_getdata(versions, NULL);
	uint64_t thumb_bit = source->header.e_machine == EM_ARM;
	GElf_Sym symbol;

	for (int i = 0; gelf_getsym(symbols, i, &symbol); i++) {
		struct function function = {
			.size = symbol.st_size,
			.linkage = name_if_function(source->elf, &table, &symbol),
		};
		GElf_Versym version = 0;

		if (!function.linkage ||
		    !elf_file_offset(binary->file, symbol.st_value & ~thumb_bit, &function.start))
			continue;
		gelf_getversym(version_data, i, &version);

		enum exposure exposure = exposure_of(&symbol, function.linkage, version);

		if (exposure == EXPOSURE_LOCAL && table.sh_type == SHT_SYMTAB && function.size)
			binary->stripped = false;
		if (table_add(binary, &binary->functions, function,
			      table_rank(function.linkage, exposure)) < 0)
			return -ENOMEM;
	}
	return 0;
}

static int add_code_sections(struct binary *binary)
{
	GElf_Shdr header;

	elf_for_each_section(section, &header, binary->file) {
		const char *name = elf_file_section_name(binary->file, &header);
		struct function plt = { header.sh_offset, header.sh_size, .linkage = plt_linkage };

		if (!(header.sh_flags & SHF_EXECINSTR) || !header.sh_size)
			continue;
		if (table_add_boundary(&binary->functions, header.sh_offset + header.sh_size) < 0)
			return -ENOMEM;
		if (plt_is_section(name) && table_add(binary, &binary->functions, plt, 1) < 0)
			return -ENOMEM;
	}
	return 0;
}

int elf_read_functions(struct binary *binary)
{
	const struct elf_file *file = locate_file(binary);

	if (!file)
		return 0;
	if (elf_file_changed(file)) {
		binary->names_trouble = TROUBLE_REPLACED;
		return 0;
	}

	/* Until a local function turns up: "strip -x" leaves a table without them. */
	binary->stripped = true;
	if (add_code_sections(binary) < 0 || read_table(binary, file, ".symtab") < 0)
		return -ENOMEM;
	if (binary->stripped && locate_debug_file(binary) &&
	    read_table(binary, binary->debug_file, ".symtab") < 0)
		return -ENOMEM;
	if (!binary->stripped)
		return 0;
	/* This table leaves out what .dynsym has. */
	binary->embedded_symbols = compressed_open_symbols(file);
	if (binary->embedded_symbols && read_table(binary, binary->embedded_symbols, ".symtab") < 0)
		return -ENOMEM;
	return read_table(binary, file, ".dynsym") ?: eh_frame_read_functions(binary);
}

bool elf_find_symbol(const struct elf_file *file, const char *name, uint64_t *address)
{
	GElf_Shdr table = { 0 };
	Elf_Data *symbols = elf_getdata(elf_file_section(file, ".symtab", &table), NULL);
	GElf_Sym symbol;

	for (int i = 0; gelf_getsym(symbols, i, &symbol); i++) {
		if (text_equal(elf_strptr(file->elf, table.sh_link, symbol.st_name) ?: "", name)) {
			*address = symbol.st_value;
			return true;
		}
	}
	return false;
}
