/*
 * An open ELF file of either class and any architecture. It is read rather than mapped, so what
 * has been read stays right if the file is overwritten.
 */
#pragma once

#include <gelf.h>
#include <sys/stat.h>

#include "base/cleanup.h"
#include "base/vec.h"
#include "symbol/elf/build_id.h"

struct elf_file {
	Elf *elf;
	Elf *mapped; /* a second view, for libdw; or NULL */
	GElf_Ehdr header;
	struct build_id id;
	struct VEC_OF(GElf_Phdr) code; /* the executable segments */
	int fd;
	struct stat status; /* when it was opened */
};

/*
 * Takes @fd over, or passes on the negative errno in its place. -ENOEXEC if it is not ELF, and
 * -EFBIG past the limits.
 */
int elf_file_adopt(int fd, struct elf_file **file);

/* The vDSO of tacho's own process as a file. A descriptor, or a negative errno. */
int elf_open_vdso(void);

void elf_file_free(struct elf_file *file);
DEFINE_RELEASE(struct elf_file, elf_file_free)
#define auto_elf_file auto_release(elf_file_free)

bool elf_file_changed(const struct elf_file *file);

/* The section after @previous, or the first for NULL, with its header. */
Elf_Scn *elf_file_next_section(const struct elf_file *file, Elf_Scn *previous, GElf_Shdr *header);

#define elf_for_each_section(section, header, file)                                                \
	for (Elf_Scn * (section) = elf_file_next_section(file, NULL, header); (section);           \
	     (section) = elf_file_next_section(file, section, header))

/* Never NULL. */
const char *elf_file_section_name(const struct elf_file *file, const GElf_Shdr *header);

/* The section of this name if the file holds its contents, or NULL. @header may be NULL. */
Elf_Scn *elf_file_section(const struct elf_file *file, const char *name, GElf_Shdr *header);

/* The section of DWARF's units, however it is compressed, or NULL. */
Elf_Scn *elf_file_debug_info(const struct elf_file *file);

/* Between file offsets and the addresses that symbols and DWARF use. False outside the code. */
bool elf_file_address(const struct elf_file *file, uint64_t offset, uint64_t *address);
bool elf_file_offset(const struct elf_file *file, uint64_t address, uint64_t *offset);
