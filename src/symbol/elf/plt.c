/*
 * Names for PLT entries. Linkers lay them out in many ways, so each is decoded: it jumps through
 * a slot of the GOT, and the relocation of that slot names the function.
 */
#include "base/cursor.h"
#include "base/text.h"
#include "symbol/tables.h"

#define ENTRY_ALIGNMENT 8
#define ENTRY_LIMIT 24

#define X86_ENDBR_MASK 0xfeffffff /* endbr64 and endbr32 differ in one bit */
#define X86_ENDBR 0xfa1e0ff3
#define X86_BND 0xf2
#define X86_JUMP 0x25ff		 /* jmp *slot(%rip); absolute in 32-bit code */
#define X86_JUMP_FROM_GOT 0xa3ff /* jmp *slot(%ebx) */
#define X86_PUSH 0x68

#define ARM64_BTI_C 0xd503245f
#define ARM64_ADRP_MASK 0x9f00001f
#define ARM64_ADRP_X16 0x90000010
#define ARM64_LDR_MASK 0xffc003ff
#define ARM64_LDR_X17_X16 0xf9400211
#define ARM64_BR_X17 0xd61f0220

struct stub {
	uint64_t slot; /* an address */
	uint64_t size; /* 0 if no entry starts here */
};

bool plt_is_section(const char *name)
{
	return text_after(name, ".plt") || text_equal(name, ".iplt");
}

/* The offsets of @c are addresses, here and below. */
static struct stub decode_x86(struct cursor c, bool is_64, uint64_t got)
{
	struct cursor ahead = c;
	bool has_endbr = (cursor_u32(&ahead) & X86_ENDBR_MASK) == X86_ENDBR;

	if (has_endbr)
		c = ahead;
	ahead = c;
	if (cursor_u8(&ahead) == X86_BND)
		c = ahead;

	uint16_t opcode = cursor_u16(&c);
	uint64_t slot = (uint64_t)(int32_t)cursor_u32(&c);

	if (opcode == X86_JUMP_FROM_GOT)
		slot += got;
	else if (opcode != X86_JUMP)
		return (struct stub){ 0 };
	else if (is_64)
		slot += cursor_offset(&c);
	return (struct stub){ slot, has_endbr || cursor_u8(&c) == X86_PUSH ? 16 : 8 };
}

static struct stub decode_arm64(struct cursor c)
{
	uint64_t start = cursor_offset(&c);
	uint32_t adrp = cursor_u32(&c);

	if (adrp == ARM64_BTI_C)
		adrp = cursor_u32(&c);

	uint64_t page = (cursor_offset(&c) - sizeof(adrp)) & ~UINT64_C(0xfff);
	uint32_t ldr = cursor_u32(&c);

	if ((adrp & ARM64_ADRP_MASK) != ARM64_ADRP_X16 ||
	    (ldr & ARM64_LDR_MASK) != ARM64_LDR_X17_X16)
		return (struct stub){ 0 };

	/* A signed count of pages, whose two low bits stand apart from the other nineteen. */
	uint64_t pages = (adrp >> 5 & 0x7ffff) << 2 | (adrp >> 29 & 3);

	page += ((pages ^ 0x100000) - 0x100000) << 12;
	while (cursor_left(&c) && cursor_u32(&c) != ARM64_BR_X17)
		continue;
	return (struct stub){ page + (uint64_t)(ldr >> 10 & 0xfff) * 8, cursor_offset(&c) - start };
}

/* A slot that an ifunc fills has no symbol, only the address of the ifunc. */
static const char *relocation_target(struct binary *binary, const GElf_Shdr *relocations,
				     const GElf_Rela *relocation)
{
	Elf *elf = binary->file->elf;
	Elf_Scn *symbols = elf_getscn(elf, relocations->sh_link);
	int index = (int)GELF_R_SYM(relocation->r_info);
	GElf_Shdr table;
	GElf_Sym symbol;
	uint64_t place;

	if (index)
		return gelf_getshdr(symbols, &table) &&
				       gelf_getsym(elf_getdata(symbols, NULL), index, &symbol) ?
			       elf_strptr(elf, table.sh_link, symbol.st_name) :
			       NULL;
	if (!elf_file_offset(binary->file, (uint64_t)relocation->r_addend, &place))
		return NULL;

	const struct function *ifunc = ranges_find(&binary->functions, place);

	return ifunc ? ifunc->linkage : NULL;
}

static bool read_relocation(Elf_Data *data, int index, GElf_Rela *relocation)
{
	GElf_Rel plain;

	if (!gelf_getrel(data, index, &plain))
		return gelf_getrela(data, index, relocation);
	*relocation = (GElf_Rela){ plain.r_offset, plain.r_info };
	return true;
}

/* Fills @names: the address of a slot -> the name of its function. */
static int read_slot_names(struct binary *binary, struct map *names)
{
	GElf_Shdr header;
	GElf_Rela relocation;

	elf_for_each_section(section, &header, binary->file) {
		if (header.sh_type != SHT_RELA && header.sh_type != SHT_REL)
			continue;

		Elf_Data *data = elf_getdata(section, NULL);

		for (int i = 0; read_relocation(data, i, &relocation); i++) {
			const char *name = relocation_target(binary, &header, &relocation);
			struct map_entry *entry = name ? map_put(names, relocation.r_offset) : NULL;

			if (entry)
				entry->pointer = (void *)name;
			else if (name)
				return -ENOMEM;
		}
	}
	return 0;
}

static int read_section(struct binary *binary, Elf_Scn *section, const GElf_Shdr *header,
			const struct map *names)
{
	const int machine = binary->file->header.e_machine;
	const Elf_Data *data = elf_rawdata(section, NULL);
	GElf_Shdr got = { 0 };

	if (!data || !data->d_buf)
		return 0;
	if (!elf_file_section(binary->file, ".got.plt", &got))
		elf_file_section(binary->file, ".got", &got);
	for (size_t at = 0, step; at < data->d_size; at += step) {
		struct cursor c = cursor_over((const char *)data->d_buf + at,
					      min_of(data->d_size - at, (size_t)ENTRY_LIMIT),
					      header->sh_addr + at);
		struct stub stub = machine == EM_AARCH64 ?
					   decode_arm64(c) :
					   decode_x86(c, machine == EM_X86_64, got.sh_addr);
		const char *name = stub.size ? map_pointer(names, stub.slot) : NULL;

		step = name ? stub.size : ENTRY_ALIGNMENT;
		if (!name)
			continue;

		struct function entry = { header->sh_offset + at, stub.size };

		entry.linkage = arena_printf(&binary->store->arena, "%.*s@plt",
					     (int)strcspn(name, "@"), name);
		if (!entry.linkage || table_add(binary, &binary->plt_entries, entry, 1) < 0)
			return -ENOMEM;
	}
	return 0;
}

int plt_read_entries(struct binary *binary)
{
	auto_call(map_free) struct map names = { 0 };
	GElf_Shdr header;

	if (elf_file_changed(binary->file))
		return 0;
	if (read_slot_names(binary, &names) < 0)
		return -ENOMEM;
	elf_for_each_section(section, &header, binary->file) {
		if (plt_is_section(elf_file_section_name(binary->file, &header)) &&
		    read_section(binary, section, &header, &names) < 0)
			return -ENOMEM;
	}
	return 0;
}
