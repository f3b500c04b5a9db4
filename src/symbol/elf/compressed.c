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

static bool unpack(const GElf_Chdr *header, const void *from, size_t size, void *to)
{
	if (header->ch_type == ELFCOMPRESS_ZSTD)
		return ZSTD_decompress(to, header->ch_size, from, size) == header->ch_size;

	struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();
	bool done = inflater &&
		    libdeflate_zlib_decompress(inflater, from, size, to, header->ch_size, NULL) ==
			    LIBDEFLATE_SUCCESS;

	libdeflate_free_decompressor(inflater);
	return done;
}

/* Of the mapped file, which is not read there again. */
static void release_pages(const Elf_Data *data)
{
	size_t page = (size_t)getpagesize(), before = -(uintptr_t)data->d_buf % page;

	if (data->d_size > before)
		madvise((char *)data->d_buf + before, (data->d_size - before) / page * page,
			MADV_DONTNEED);
}

/* Changes libelf's copy of the section, not the file. */
static bool unpack_section(Elf *elf, Elf_Scn *section, GElf_Shdr *header, struct arena *arena)
{
	size_t skipped = gelf_fsize(elf, ELF_T_CHDR, 1, EV_CURRENT);
	GElf_Chdr compression;

	if (!gelf_getchdr(section, &compression) ||
	    !compressed_size_is_plausible(compression.ch_size, header->sh_size))
		return false;

	Elf_Data *data = elf_getdata(section, NULL);
	void *bytes = arena_alloc(arena, compression.ch_size + 1);

	if (!data || !bytes ||
	    !unpack(&compression, (char *)data->d_buf + skipped, data->d_size - skipped, bytes))
		return false;
	release_pages(data);
	data->d_buf = bytes;
	data->d_size = header->sh_size = compression.ch_size;
	data->d_type = ELF_T_BYTE;
	header->sh_flags &= ~(GElf_Xword)SHF_COMPRESSED;
	return gelf_update_shdr(section, header);
}

Dwarf *compressed_open_dwarf(struct elf_file *file, struct arena *arena)
{
	/* Mapped, since lookups touch a small part of it; and private, to change the headers. */
	if (!file->mapped)
		file->mapped = elf_begin(file->fd, ELF_C_READ_MMAP_PRIVATE, NULL);
	for (Elf_Scn *section = NULL; (section = elf_nextscn(file->mapped, section));) {
		GElf_Shdr header;

		if (gelf_getshdr(section, &header) && (header.sh_flags & SHF_COMPRESSED) &&
		    text_after(elf_file_section_name(file, &header), ".debug_") &&
		    !unpack_section(file->mapped, section, &header, arena))
			return NULL;
	}
	return dwarf_begin_elf(file->mapped, DWARF_C_READ, NULL);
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
