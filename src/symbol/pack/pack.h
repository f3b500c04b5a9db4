/*
 * A pack: the files that name a recording's code, stored after the end of the recording, where
 * perf does not look. Numbers are little-endian, and offsets count from the start of the file.
 *
 *	members	each one zstd frame
 *	index	for each member: u64 offset, u64 stored size, u64 size, its name and a NUL
 *	footer	u64 offset of the first member, u64 offset of the index, PACK_MAGIC
 *
 * A name is a role, a colon and a key: a build id if the recording has one, or else a path.
 */
#pragma once

#include <limits.h>

#include "base/intern.h"
#include "symbol/symbol.h"

#define PACK_MAGIC "TACHOPK1"
#define PACK_FOOTER_SIZE 24

#define PACK_PROGRAM "program"
#define PACK_DEBUG "debug"
#define PACK_SHARED_DEBUG "shared-debug"
#define PACK_KALLSYMS "kallsyms" /* it has no key */
#define PACK_JIT_MAP "jit-map"	 /* its key is a process id */
#define PACK_SOURCE "source"

struct pack_member {
	uint64_t offset;
	uint64_t stored_size;
	uint64_t size;
};

/* All zeroes is one without members. */
struct pack {
	int fd;
	uint64_t start;	     /* 0 if the file has no pack */
	struct intern names; /* their numbers index @members */
	struct VEC_OF(struct pack_member) members;
	bool damaged;
};

struct pack_name {
	char text[PATH_MAX + 32];
};

struct pack_name pack_name(const char *role, const char *key);
struct pack_name pack_name_for(const char *role, const struct binary *binary);

/* Reads the index of the pack that @fd ends with, if any. Takes @fd over; it may be negative. */
void pack_adopt(struct pack *pack, int fd);

/* A descriptor of an unpacked copy of the member, or a negative errno. */
int pack_open(struct pack *pack, const char *name);

void pack_free(struct pack *pack);
