#include "capture/function/sites.h"

#include <link.h>

#include "base/error.h"
#include "base/file.h"
#include "base/nearest.h"
#include "isa/routine.h"
#include "symbol/demangle.h"
#include "symbol/locate/locate.h"

#define OWN_FILE "/proc/self/exe"
#define X86_RETURN 0xc3
#define ARM64_RETURN_TOP 0xd6

struct match {
	uint64_t offset;
	uint64_t size;
};

struct search {
	const char *name;
	struct symbols *store;
	struct nearest nearest;
	struct VEC_OF(struct match) matches;
	bool indirect; /* the name is that of a function which the loader chooses */
	bool unwinds;  /* a file that was looked at has exceptions or panics */
};

/* The compiler's copies of a whole function. ".part" and ".cold" are only pieces of one. */
static bool is_whole_function(const char *linkage)
{
	return !strstr(linkage, ".part") && !strstr(linkage, ".cold");
}

static bool is_spelled(const char *symbol, const char *name)
{
	const char *rest = text_after(symbol, name);

	return rest && (!*rest || *rest == '.' || *rest == '@');
}

static int add_match(struct search *search, const struct elf_file *file, const GElf_Sym *symbol)
{
	struct match match = { .size = symbol->st_size };

	search->indirect |= GELF_ST_TYPE(symbol->st_info) == STT_GNU_IFUNC;
	if (!elf_file_offset(file, symbol->st_value, &match.offset))
		return 0;
	vec_for_each(known, &search->matches)
		if (known->offset == match.offset)
			return 0;
	return vec_push(&search->matches, match);
}

/* @source is @file, or its debug file. */
static int search_table(struct search *search, const struct elf_file *file,
			const struct elf_file *source, const char *table_name)
{
	GElf_Shdr table = { 0 };
	Elf_Data *symbols = elf_getdata(elf_file_section(source, table_name, &table), NULL);
	auto_call(arena_free) struct arena arena = { 0 };
	GElf_Sym symbol;

	for (int i = 0; gelf_getsym(symbols, i, &symbol); i++) {
		const char *linkage = elf_strptr(source->elf, table.sh_link, symbol.st_name) ?: "";
		int type = GELF_ST_TYPE(symbol.st_info);

		search->unwinds |= is_spelled(linkage, "__gxx_personality_v0") ||
				   is_spelled(linkage, "__cxa_throw") ||
				   is_spelled(linkage, "rust_eh_personality");
		if ((type != STT_FUNC && type != STT_GNU_IFUNC) || symbol.st_shndx == SHN_UNDEF ||
		    !is_whole_function(linkage))
			continue;

		const char *readable = demangle(&arena, linkage);

		nearest_offer(&search->nearest, readable);
		if ((is_spelled(linkage, search->name) || is_spelled(readable, search->name)) &&
		    add_match(search, file, &symbol) < 0)
			return -ENOMEM;
	}
	return 0;
}

/* The file if it can be read. The store owns it. */
static const struct elf_file *search_file(struct search *search, const char *path, int *status)
{
	struct binary *binary = symbols_file(search->store, path, NULL, 0);
	const struct elf_file *file = binary ? locate_file(binary) : NULL;

	if (!file)
		return NULL;
	*status = search_table(search, file, file, ".symtab") ?:
			  search_table(search, file, file, ".dynsym");
	if (*status == 0 && !search->matches.len && locate_debug_file(binary))
		*status = search_table(search, file, binary->debug_file, ".symtab");
	return file;
}

static int add_site(struct probed_function *function, enum probe_kind kind, uint64_t offset)
{
	return vec_push(&function->sites, (struct probe_site){ kind, offset });
}

/* Of the instructions that stop, the others are traps, on which the kernel puts no probe. */
static bool is_return(enum isa isa, const struct insn *insn, const uint8_t *bytes)
{
	return insn->flow == FLOW_STOP &&
	       bytes[insn->length - 1] == (isa == ISA_ARM64 ? ARM64_RETURN_TOP : X86_RETURN);
}

static int add_return_instructions(const struct elf_file *file, const struct match *match,
				   struct probed_function *function)
{
	size_t size = min_of(match->size, (uint64_t)file->status.st_size);
	auto_call(routine_free) struct routine routine = { 0 };
	auto_free uint8_t *bytes = malloc(size + 1);
	ssize_t got = bytes ? pread(file->fd, bytes, size, (off_t)match->offset) : -1;
	enum isa isa = file->header.e_machine == EM_AARCH64 ? ISA_ARM64 : ISA_X86_64;
	int status = got < 0 ? -ENOMEM :
			       routine_decode(&routine, isa, bytes, (size_t)got, match->offset);

	vec_for_each(insn, &routine.insns)
		if (status == 0 && is_return(isa, insn, bytes + (insn->address - match->offset)))
			status = add_site(function, PROBE_INSTRUCTION, insn->address);
	return status;
}

/*
 * A return probe also sees a function leave by a tail call, but an exception that meets the return
 * address which it puts on the stack ends the program. The entries come last, as the kernel runs
 * the newest of the probes at one place first.
 */
static int add_sites(const struct search *search, const struct elf_file *file,
		     struct probed_function *function)
{
	int status = 0;

	vec_for_each(match, &search->matches)
		if (status == 0)
			status = search->unwinds ? add_return_instructions(file, match, function) :
						   add_site(function, PROBE_RETURN, match->offset);
	vec_for_each(match, &search->matches)
		status = status ?: add_site(function, PROBE_ENTRY, match->offset);
	return status;
}

static int check_match(const struct search *search, const struct elf_file *file,
		       struct tacho_error *err)
{
	if (search->indirect) {
		error_describe(err, ENOTSUP, "the loader chooses among versions of %s for the CPU",
			       search->name);
		error_remedy(err, "name the version, which 'tacho record' and 'tacho report' show");
	} else if (elf_file_section(file, ".go.buildinfo", NULL)) {
		error_describe(err, ENOTSUP,
			       "%s is in a Go program, whose calls move between threads",
			       search->name);
		error_remedy(err, "sample it instead, with 'tacho record'");
	} else if (file->header.e_ident[EI_CLASS] != ELFCLASS64) {
		error_describe(err, ENOTSUP, "%s is in a 32-bit program", search->name);
	} else {
		return 0;
	}
	return -ENOTSUP;
}

static int explain_missing(const struct search *search, const char *place, bool with_libraries,
			   struct tacho_error *err)
{
	error_describe(err, ENOENT, "there is no function '%s' in %s%s", search->name, place,
		       with_libraries ? " or its libraries" : "");
	nearest_remedy(
		&search->nearest, "",
		"an inlined or stripped function has no symbol; for one in another program or "
		"a plug-in, write NAME@FILE",
		err);
	return -ENOENT;
}

/* @file may be the last part of a library's path. */
static const char *choose_path(const struct names *paths, const char *file)
{
	vec_for_each(path, paths)
		if (text_equal(text_basename(*path), file))
			return *path;
	return file;
}

static int find_function(struct search *search, const struct names *paths, const char *only,
			 struct probed_function *function, struct tacho_error *err)
{
	const struct elf_file *file = NULL;
	int status = 0;

	/* Even with a file given, the program tells whether exceptions may be thrown. */
	if (only) {
		search_file(search, paths->at[0], &status);
		search->matches.len = 0;
		file = search_file(search, function->path = choose_path(paths, only), &status);
		if (!file)
			return error_set(err, ENOENT, "cannot read %s as a program or library",
					 only);
	}
	for (size_t i = 0; !only && status == 0 && !search->matches.len && i < paths->len; i++)
		file = search_file(search, function->path = paths->at[i], &status);
	if (status < 0)
		return error_no_memory(err);
	if (!file || !search->matches.len)
		return explain_missing(search, only ?: paths->at[0], !only, err);
	if (add_sites(search, file, function) < 0)
		return error_no_memory(err);
	if (function->sites.len <= PROBE_SITES_LIMIT)
		return check_match(search, file, err);
	error_describe(err, E2BIG, "%s needs %zu probes, and the limit is %d", search->name,
		       function->sites.len, PROBE_SITES_LIMIT);
	error_remedy(err, "choose one overload by its mangled name, which nm shows");
	return -E2BIG;
}

int probe_find_function(const char *spelling, const struct names *paths,
			struct probed_function *function, struct tacho_error *err)
{
	const char *at = strchr(spelling, '@');
	auto_free char *name = strndup(spelling, strcspn(spelling, "@"));
	auto_symbols struct symbols *store = symbols_new(&(struct symbols_options){ 0 });
	struct search search = { name, store, { .typed = name } };

	if (!name || !store)
		return error_no_memory(err);
	function->name = spelling;

	int status = find_function(&search, paths, at ? at + 1 : NULL, function, err);

	vec_free(&search.matches);
	return status;
}

/* The program is the first object that the loader lists. */
static int subtract_load_bias(struct dl_phdr_info *program, size_t size, void *address)
{
	*(uintptr_t *)address -= program->dlpi_addr;
	return 1;
}

int probe_own_function(uintptr_t address, struct probed_function *function, struct tacho_error *err)
{
	auto_elf_file struct elf_file *file = NULL;
	uint64_t offset;

	dl_iterate_phdr(subtract_load_bias, &address);
	if (elf_file_adopt(file_open_regular(OWN_FILE), &file) < 0 ||
	    !elf_file_offset(file, address, &offset))
		return error_set(err, ENOENT, "cannot read " OWN_FILE);
	function->name = function->path = OWN_FILE;
	if (add_site(function, PROBE_RETURN, offset) < 0 ||
	    add_site(function, PROBE_ENTRY, offset) < 0)
		return error_no_memory(err);
	return 0;
}

void probe_program_start(const char *program, struct probed_function *function)
{
	auto_elf_file struct elf_file *file = NULL;
	uint64_t offset;

	function->name = function->path = program;
	if (elf_file_adopt(file_open_regular(program), &file) < 0 ||
	    !elf_file_offset(file, file->header.e_entry, &offset))
		return;
	/* On arm64 the first instruction is a no-op, which the kernel may skip and not run. */
	if (file->header.e_machine == EM_AARCH64)
		offset += sizeof(uint32_t);
	add_site(function, PROBE_ENTRY, offset);
}
