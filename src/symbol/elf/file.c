#include "symbol/elf/file.h"

#include <elfutils/libdwelf.h>
#include <link.h>
#include <sys/auxv.h>
#include <sys/mman.h>

#include "base/file.h"
#include "base/macros.h"
#include "base/text.h"

/* Of what is read into memory: symbols, their names, relocations and notes. */
#define TABLE_LIMIT (UINT64_C(2) << 30)

/* libelf would make room for as many sections as the first one claims. Only .o files do this. */
static bool has_extended_count(int fd)
{
	union {
		Elf32_Ehdr narrow;
		Elf64_Ehdr wide;
	} header = { 0 };

	if (pread(fd, &header, sizeof(header), 0) < 0 || memcmp(&header, ELFMAG, SELFMAG) != 0)
		return false;
	if (header.wide.e_ident[EI_CLASS] == ELFCLASS32)
		return header.narrow.e_shoff &&
		       (!header.narrow.e_shnum || header.narrow.e_phnum == PN_XNUM);
	return header.wide.e_shoff && (!header.wide.e_shnum || header.wide.e_phnum == PN_XNUM);
}

/* Code and DWARF may be of any size, since they are read in parts or mapped. */
static bool has_oversized_table(const struct elf_file *file)
{
	uint64_t tables = 0;
	GElf_Shdr header;

	elf_for_each_section(section, &header, file) {
		uint64_t size = min_of(header.sh_size, (GElf_Xword)TABLE_LIMIT + 1);

		if (header.sh_type != SHT_NOBITS && header.sh_type != SHT_PROGBITS)
			tables += size;
	}
	return tables > TABLE_LIMIT;
}

static int read_code_segments(struct elf_file *file)
{
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(file->elf, i, &segment); i++) {
		if (segment.p_type != PT_LOAD || !(segment.p_flags & PF_X))
			continue;
		if (vec_push(&file->code, segment) < 0)
			return -ENOMEM;
	}
	return 0;
}

int elf_file_adopt(int fd, struct elf_file **file)
{
	if (fd < 0)
		return fd;

	auto_close int owned = fd;
	auto_elf_file struct elf_file *opened = calloc(1, sizeof(*opened));

	if (!opened)
		return -ENOMEM;
	opened->fd = take_fd(&owned);
	if (fstat(fd, &opened->status) < 0)
		return -errno;
	if (has_extended_count(fd))
		return -EFBIG;
	elf_version(EV_CURRENT);
	opened->elf = elf_begin(fd, ELF_C_READ, NULL);
	if (!gelf_getehdr(opened->elf, &opened->header))
		return -ENOEXEC;
	if (has_oversized_table(opened))
		return -EFBIG;
	if (read_code_segments(opened) < 0)
		return -ENOMEM;

	const void *id;
	ssize_t size = dwelf_elf_gnu_build_id(opened->elf, &id);

	if (size > 0)
		opened->id = build_id_from(id, (size_t)size);
	*file = take_pointer(opened);
	return 0;
}

int elf_open_vdso(void)
{
	// NOLINTNEXTLINE(performance-no-int-to-ptr): the kernel passes the address as a number
	const ElfW(Ehdr) *image = (const void *)getauxval(AT_SYSINFO_EHDR);

	if (!image)
		return -ENOENT;

	auto_close int fd = memfd_create("vdso", MFD_CLOEXEC);

	if (fd < 0)
		return -errno;

	/* The section headers come last. */
	size_t size = image->e_shoff + (size_t)image->e_shnum * image->e_shentsize;
	int status = file_write_all(fd, image, size);

	return status < 0 ? status : take_fd(&fd);
}

void elf_file_free(struct elf_file *file)
{
	if (!file)
		return;
	elf_end(file->mapped);
	elf_end(file->elf);
	close(file->fd);
	vec_free(&file->code);
	free(file);
}

bool elf_file_changed(const struct elf_file *file)
{
	struct stat now;

	return fstat(file->fd, &now) < 0 || now.st_size != file->status.st_size ||
	       now.st_mtim.tv_sec != file->status.st_mtim.tv_sec ||
	       now.st_mtim.tv_nsec != file->status.st_mtim.tv_nsec;
}

Elf_Scn *elf_file_next_section(const struct elf_file *file, Elf_Scn *previous, GElf_Shdr *header)
{
	Elf_Scn *section = elf_nextscn(file->elf, previous);

	return gelf_getshdr(section, header) ? section : NULL;
}

const char *elf_file_section_name(const struct elf_file *file, const GElf_Shdr *header)
{
	size_t names;

	if (elf_getshdrstrndx(file->elf, &names) < 0)
		return "";
	return elf_strptr(file->elf, names, header->sh_name) ?: "";
}

Elf_Scn *elf_file_section(const struct elf_file *file, const char *name, GElf_Shdr *header)
{
	GElf_Shdr unwanted;

	header = header ?: &unwanted;
	elf_for_each_section(section, header, file) {
		if (header->sh_type == SHT_NOBITS ||
		    !text_equal(elf_file_section_name(file, header), name))
			continue;
		/* Whatever its type, the caller may read it whole. */
		return header->sh_size <= TABLE_LIMIT || strstr(name, "debug_") ? section : NULL;
	}
	return NULL;
}

Elf_Scn *elf_file_debug_info(const struct elf_file *file)
{
	return elf_file_section(file, ".debug_info", NULL) ?:
		       elf_file_section(file, ".zdebug_info", NULL);
}

bool elf_file_address(const struct elf_file *file, uint64_t offset, uint64_t *address)
{
	vec_for_each(segment, &file->code) {
		if (offset - segment->p_offset < segment->p_filesz) {
			*address = offset - segment->p_offset + segment->p_vaddr;
			return true;
		}
	}
	return false;
}

bool elf_file_offset(const struct elf_file *file, uint64_t address, uint64_t *offset)
{
	vec_for_each(segment, &file->code) {
		if (address - segment->p_vaddr < segment->p_filesz) {
			*offset = address - segment->p_vaddr + segment->p_offset;
			return true;
		}
	}
	return false;
}
