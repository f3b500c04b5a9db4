/*
 * Names for code addresses: functions, source lines and inlined frames.
 *
 * A store holds binaries and reads nothing of one until it is asked about it. Whatever it gives
 * out lasts until symbols_free(). One thread uses a store at a time. A lookup that cannot be
 * answered gives NULL, and binary_add_notes() later says why.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "base/cleanup.h"
#include "result/result.h"
#include "symbol/elf/build_id.h"

struct symbols;
struct binary;

/* The strings must outlive the store. */
struct symbols_options {
	const char *symfs;     /* a directory that stands for the recorded machine's root */
	const char *kallsyms;  /* a copy of the recorded machine's /proc/kallsyms */
	const char *recording; /* the perf.data being read, whose packed files come first */
	bool foreign;	 /* it is of another machine, so files here count only by their build ids */
	bool doubtful;	 /* it may be of another machine, so they count by their inodes too */
	bool debuginfod; /* fetch what is missing from the servers in DEBUGINFOD_URLS */
};

/* NULL when out of memory, as for the three functions that give a binary. */
struct symbols *symbols_new(const struct symbols_options *options);
void symbols_free(struct symbols *symbols);
DEFINE_RELEASE(struct symbols, symbols_free)
#define auto_symbols auto_release(symbols_free)

/*
 * The file, or "[vdso]", that a mapping names; the same binary for the same path and id. Places
 * in it are file offsets: address - start + pgoff. @id, if known, is checked; it may be NULL.
 *
 * @pid is a process that has the file mapped now, or 0 when reading a recording. If it sees
 * other files than tacho does, as in a container, its file is opened at once.
 */
struct binary *symbols_file(struct symbols *symbols, const char *path, const struct build_id *id,
			    pid_t pid);

/* Tells what stands in for a missing build id, before any lookup. */
void binary_expect_inode(struct binary *binary, uint64_t inode);

/* The code that @pid generated in anonymous memory (perf-PID.map). Places are addresses. */
struct binary *symbols_jit(struct symbols *symbols, pid_t pid);

/* What a recording says of its kernel. All zeroes stands for the running one. */
struct kernel_identity {
	struct build_id id;
	const char *release; /* as from uname -r; compared if there is no id */
	const char *anchor;  /* "_text" of the mapping "[kernel.kallsyms]_text" */
	uint64_t anchor_address;
};

/* The kernel with its modules. Places are addresses. Only the first call's @identity counts. */
struct binary *symbols_kernel(struct symbols *symbols, const struct kernel_identity *identity);

/*
 * Says that @binary will be asked about. The kernel takes some 100 ms to list its symbols, so
 * another thread starts on that now. For other binaries, and after the first call, it is free.
 */
void binary_read_ahead(struct binary *binary);

/* A function is one object however often it is found, so its address can be a key. */
struct function {
	uint64_t start; /* a place in its binary */
	uint64_t size;
	const char *module;  /* "[ext4]" for a function of a kernel module, or NULL */
	const char *linkage; /* as the symbol table has it; NULL in stripped code */
	const char *name;    /* private: see function_name() */
};

/* The function that holds @place, by binary search. */
struct function *binary_function(struct binary *binary, uint64_t place);

/*
 * Demangled, without parameters or hashes. A function of stripped code is named after its file
 * and start, "liblzma.so.5+0x15ae0". Never NULL.
 */
const char *function_name(struct binary *binary, struct function *function);

/* A source line, and through @caller the lines at which its function was inlined. */
struct source_frame {
	const char *function; /* demangled; NULL if the debug information names none */
	const char *file;     /* equal paths are equal pointers */
	unsigned int line;    /* 0 for code that the compiler gave to no line */
	const struct source_frame *caller;
};

/* The innermost frame at @place. The first call reads debug information; answers are kept. */
const struct source_frame *binary_source(struct binary *binary, uint64_t place);

/*
 * The line that the user can change: the innermost frame that has a line outside system headers
 * and the libraries of C++ and Rust, or else the outermost. NULL for NULL.
 */
const struct source_frame *source_own_frame(const struct source_frame *frame);

/* Whether @path is a system header, or part of the libraries of C++ and Rust. */
bool source_is_library(const char *path);

/* The text of a line without the space around it, or NULL. */
const char *symbols_line_text(struct symbols *symbols, const char *file, unsigned int line);

/* The same with its indentation. */
const char *symbols_indented_line(struct symbols *symbols, const char *file, unsigned int line);

/* Whether @file was written after @binary, so that its lines may have moved. */
bool binary_predates_source(struct binary *binary, const char *file);

/* Copies up to @size bytes of code from @place on, and gives how many. Generated code has none. */
size_t binary_read_code(struct binary *binary, uint64_t place, void *bytes, size_t size);

/* The ELF machine of the code at @place, such as EM_X86_64; EM_NONE if it cannot be read. */
unsigned int binary_machine(struct binary *binary, uint64_t place);

/* Adds a note with @summary that says why binary_read_code() gave nothing. */
void binary_add_code_note(const struct binary *binary, const char *summary, struct result *result);

/* Between places and the addresses that the code itself, objdump and debuggers use. */
uint64_t binary_address(struct binary *binary, uint64_t place);
bool binary_place(struct binary *binary, uint64_t address, uint64_t *place);

/*
 * Appends to the recording @fd every file that lookups have needed so far, and adds a row for each
 * to @listed: kind, path, bytes, stored_bytes. 0 or a negative errno.
 */
int symbols_write_pack(struct symbols *symbols, int fd, struct table *listed);

/* Where the packed files begin in the options' recording, or 0 if it has none. */
uint64_t symbols_pack_offset(const struct symbols *symbols);

/*
 * Says why lookups in @binary went unanswered, and what to do; nothing if none did. The caller
 * chooses the binaries that hold enough samples to deserve a note.
 */
void binary_add_notes(const struct binary *binary, struct result *result);
