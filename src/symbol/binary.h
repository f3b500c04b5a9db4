/* The store and its binaries as the files of this folder see them. */
#pragma once

#include <pthread.h>

#include "base/intern.h"
#include "base/text.h"
#include "symbol/elf/file.h"
#include "symbol/jit/runtime.h"
#include "symbol/kernel/kallsyms.h"
#include "symbol/pack/pack.h"
#include "symbol/ranges.h"
#include "symbol/symbol.h"

#define VDSO_PATH "[vdso]"
#define KERNEL_IMAGE_PATH "vmlinux"

struct symbols {
	struct symbols_options options; /* symfs is "" if none was given */
	struct intern keys;		/* their numbers index @binaries */
	struct VEC_OF(struct binary *) binaries;
	struct binary *kernel;
	struct stat recording_status; /* all zeroes for a live run or a pipe */
	struct pack pack;
	const struct runtime *compiler; /* the last one mapped that generates code */
	bool has_jit_map;
	struct ids containers; /* a process of each other mount namespace */
	bool containers_listed;
	bool debuginfod_missing; /* it was asked for, and its library cannot be loaded */
	struct intern source_paths;
	struct map source_namers; /* the address of a source path -> the first binary to name it */
	struct map source_texts;  /* the address of a source path -> struct source_text */
	struct map demangled;	  /* the address of a linkage name -> its readable form */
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
	TROUBLE_FOREIGN,
	TROUBLE_STRIPPED,
	TROUBLE_OTHER_VDSO,
	TROUBLE_OTHER_KERNEL,
	TROUBLE_HIDDEN_KERNEL,
	TROUBLE_NO_JIT_MAP,
	TROUBLE_NO_DEBUG_INFO,
	TROUBLE_DAMAGED_DEBUG_INFO,
	TROUBLE_NO_KERNEL_IMAGE,
	TROUBLE_NO_ALT_FILE,
	TROUBLE_NO_SPLIT_FILE,
};

struct kernel_state {
	struct kernel_identity identity; /* reading the list fills in a missing anchor */
	int list_fd;
	bool list_opened;
	struct kallsyms list;
	pthread_t reader;
	bool reading; /* until @reader is joined, the rest of the binary is its own */
	struct binary *image;
	uint64_t shift; /* from the image's addresses to the recorded ones */
	struct elf_file *memory;
	bool image_sought, memory_sought;
};

struct binary {
	struct symbols *store;
	enum binary_kind kind;
	const char *path;   /* of the mapped file, the JIT map or the kernel's symbol list */
	const char *root;   /* "/proc/PID/root" if the file is a container's, or NULL */
	struct build_id id; /* as recorded */
	uint64_t inode;	    /* the same, or 0 */

	/* Read these two through locate.h. */
	struct elf_file *file;
	struct elf_file *debug_file;
	bool file_sought, debug_file_sought;

	struct elf_file *embedded_symbols;
	struct arena arena;	 /* for the functions and the unpacked sections */
	struct ranges functions; /* of struct function, by place */
	struct ranges plt_entries;
	bool functions_read, plt_read;
	bool stripped;

	struct lines *lines;
	bool lines_read;
	struct map frames; /* place -> struct source_frame, or NULL if it has none */
	size_t places_with_lines;
	const char *withheld_source; /* one of the files that it may not show, or NULL */

	struct kernel_state kernel;
	struct {
		pid_t pid;
		const char *inner_path; /* of the map as a container sees it, or NULL */
		int fd;
		off_t read_to;
	} jit;

	enum trouble names_trouble, lines_trouble;
	int error; /* a positive errno */
};
