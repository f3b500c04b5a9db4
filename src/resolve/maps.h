/* What is mapped where, in one address space. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/vec.h"

struct module;

struct mapping {
	uint64_t start;
	uint64_t end;
	uint64_t place;		     /* of its start, in the module */
	const struct module *module; /* NULL unless it holds code */
	const char *path;	     /* as recorded: "/usr/bin/xz", "[heap]", "//anon" */
	uint64_t offset;	     /* of its start, in the file */
	uint64_t device;	     /* 0, like the inode, if it is unknown */
	uint64_t inode;
	bool shared;
};

/* Sorted, and without overlaps. All zeroes is empty. */
struct maps {
	struct mapping *at;
	size_t len;
	/* It has room at both ends: procfs lists upwards, and mmap() allots downwards. */
	struct mapping *block;
	size_t block_len;
};

/* Replaces what it overlaps, as mmap() does. 0 or -ENOMEM. */
int maps_insert(struct maps *maps, const struct mapping *mapping);

/* The mapping that holds @address, or NULL. */
const struct mapping *maps_find(const struct maps *maps, uint64_t address);

/* Makes @to the same as @from. 0 or -ENOMEM. */
int maps_copy(struct maps *to, const struct maps *from);

/* Leaves it empty. */
void maps_free(struct maps *maps);
