/* The store and its binaries as the files of this folder see them. */
#pragma once

#include "base/intern.h"
#include "symbol/elf_file.h"
#include "symbol/ranges.h"
#include "symbol/symbol.h"

#define VDSO_PATH "[vdso]"

struct symbols {
	struct symbols_options options; /* symfs is "" if none was given */
	struct intern keys;		/* their numbers index @binaries */
	struct VEC_OF(struct binary *) binaries;
	struct binary *kernel;
	struct intern source_paths;
	struct map source_texts; /* the address of a source path -> struct source_text */
	struct map demangled;	 /* the address of a linkage name -> its readable form */
	struct arena arena;
};

enum binary_kind {
	BINARY_FILE,
	BINARY_KERNEL,
	BINARY_JIT
};

/* Why a lookup went unanswered. Each has a note in notes.c. */
enum trouble {
	TROUBLE_NONE,
	TROUBLE_UNREADABLE, /* see @error */
	TROUBLE_REPLACED,
	TROUBLE_STRIPPED,
	TROUBLE_OTHER_VDSO,
	TROUBLE_OTHER_KERNEL,
	TROUBLE_HIDDEN_KERNEL,
	TROUBLE_NO_JIT_MAP,
	TROUBLE_NO_DEBUG_INFO,
	TROUBLE_DAMAGED_DEBUG_INFO,
	TROUBLE_ZSTD,
	TROUBLE_NO_ALT_FILE,
	TROUBLE_NO_SPLIT_FILE,
};

struct binary {
	struct symbols *store;
	enum binary_kind kind;
	const char *path;   /* of the mapped file, the JIT map or the kernel's symbol list */
	const char *root;   /* "/proc/PID/root" if the file is a container's, or NULL */
	struct build_id id; /* as recorded */

	/* Read these two through locate.h. */
	struct elf_file *file;
	struct elf_file *debug_file;
	bool file_sought, debug_file_sought;

	struct ranges functions; /* of struct function, by place */
	struct ranges plt_entries;
	bool functions_read, plt_read;
	bool stripped;

	struct lines *lines;
	bool lines_read;
	struct map frames; /* place -> struct source_frame, or NULL if it has none */
	size_t places_with_lines;

	struct kernel_identity identity;
	struct {
		pid_t pid;
		const char *inner_path; /* of the map as a container sees it, or NULL */
		int fd;
		off_t read_to;
	} jit;

	enum trouble names_trouble, lines_trouble;
	int error; /* a positive errno */
};
