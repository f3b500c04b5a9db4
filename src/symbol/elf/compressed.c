#include "symbol/elf/compressed.h"

#include <libdeflate.h>
#include <lzma.h>
#include <sys/mman.h>
#include <zstd.h>

#include "base/file.h"
#include "base/text.h"

#ifndef ELFCOMPRESS_ZSTD
#define ELFCOMPRESS_ZSTD 2
#endif

#define XZ_MEMORY_LIMIT (256 << 20)

static bool inflate_section(const struct packed_section *section)
{
	const GElf_Chdr *header = &section->header;

	if (header->ch_type == ELFCOMPRESS_ZSTD)
		return ZSTD_decompress(section->to, header->ch_size, section->from,
				       section->size) == header->ch_size;

	struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();
	bool done = inflater &&
		    libdeflate_zlib_decompress(inflater, section->from, section->size, section->to,
					       header->ch_size, NULL) == LIBDEFLATE_SUCCESS;

	libdeflate_free_decompressor(inflater);
	return done;
}

/* Of the mapped file, which is not read there again. */
static void release_pages(const struct packed_section *section)
{
	size_t page = (size_t)getpagesize(), before = -(uintptr_t)section->from % page;

	if (section->size > before)
		madvise(section->from + before, (section->size - before) / page * page,
			MADV_DONTNEED);
}

static bool unpack(const struct packed_section *section)
{
	bool done = inflate_section(section);

	release_pages(section);
	return done;
}

/* Points libelf's copy of the section, not the file, at zeroed room for its contents. */
static bool make_room(Elf *elf, Elf_Scn *section, GElf_Shdr *header, struct arena *arena,
		      struct packed_section *packed)
{
	size_t skipped = gelf_fsize(elf, ELF_T_CHDR, 1, EV_CURRENT);

	if (!gelf_getchdr(section, &packed->header) ||
	    !compressed_size_is_plausible(packed->header.ch_size, header->sh_size))
		return false;

	Elf_Data *data = elf_getdata(section, NULL);

	packed->to = arena_alloc(arena, packed->header.ch_size + 1);
	if (!data || !packed->to)
		return false;
	packed->from = (char *)data->d_buf + skipped;
	packed->size = data->d_size - skipped;
	data->d_buf = packed->to;
	data->d_size = header->sh_size = packed->header.ch_size;
	data->d_type = ELF_T_BYTE;
	header->sh_flags &= ~(GElf_Xword)SHF_COMPRESSED;
	return gelf_update_shdr(section, header);
}

Dwarf *compressed_open_dwarf(struct elf_file *file, struct arena *arena,
			     struct packed_sections *locations)
{
	/* Mapped, since lookups touch a small part of it; and private, to change the headers. */
	if (!file->mapped)
		file->mapped = elf_begin(file->fd, ELF_C_READ_MMAP_PRIVATE, NULL);
	for (Elf_Scn *section = NULL; (section = elf_nextscn(file->mapped, section));) {
		struct packed_section packed;
		GElf_Shdr header;

		if (!gelf_getshdr(section, &header) || !(header.sh_flags & SHF_COMPRESSED))
			continue;

		const char *name = text_after(elf_file_section_name(file, &header), ".debug_");

		if (!name)
			continue;
		if (!make_room(file->mapped, section, &header, arena, &packed))
			return NULL;
		if (locations && text_after(name, "loc") ? vec_push(locations, packed) < 0 :
							   !unpack(&packed))
			return NULL;
	}
	return dwarf_begin_elf(file->mapped, DWARF_C_READ, NULL);
}

void compressed_unpack_locations(struct packed_sections *locations)
{
	vec_for_each(section, locations)
		if (!unpack(section))
			memset(section->to, 0, section->header.ch_size);
	vec_free(locations);
}

static int unpack_xz(const Elf_Data *data)
{
	auto_call(lzma_end) lzma_stream stream = LZMA_STREAM_INIT;
	auto_close int fd = memfd_create("symbols", MFD_CLOEXEC);
	lzma_ret status = lzma_stream_decoder(&stream, XZ_MEMORY_LIMIT, 0);
	uint8_t block[1 << 16];

	stream.next_in = data->d_buf;
	stream.avail_in = data->d_size;
	while (status == LZMA_OK && compressed_size_is_plausible(stream.total_out, data->d_size)) {
		stream.next_out = block;
		stream.avail_out = sizeof(block);
		status = lzma_code(&stream, LZMA_FINISH);
		if (file_write_all(fd, block, sizeof(block) - stream.avail_out) < 0)
			return -EIO;
	}
	return status == LZMA_STREAM_END ? take_fd(&fd) : -EBADMSG;
}

struct elf_file *compressed_open_symbols(const struct elf_file *file)
{
	const Elf_Data *data = elf_rawdata(elf_file_section(file, ".gnu_debugdata", NULL), NULL);
	struct elf_file *symbols = NULL;

	if (data && data->d_buf)
		elf_file_adopt(unpack_xz(data), &symbols);
	return symbols;
}
