/* Call frame information: how to find a caller's registers from a place in the code. */
#pragma once

#include <elfutils/libdw.h>
#include <string.h>

#include "base/arena.h"
#include "base/map.h"
#include "symbol/symbol.h"

/* Registers have DWARF's numbers. */
#define CFI_REGISTERS 32

struct cfi_expression {
	const Dwarf_Op *ops;
	size_t count;
};

/* A register that the function has changed. Its expression gives an address, or else the value. */
struct cfi_saved {
	unsigned int number;
	bool in_memory;
	struct cfi_expression where;
};

enum cfi_kind {
	CFI_DESCRIBED,
	CFI_OUTERMOST,	   /* a thread starts here */
	CFI_SIGNAL_RETURN, /* the code to which a signal handler returns, if it has no rules */
	CFI_UNDESCRIBED,   /* the file has no rules for this place */
	CFI_GENERATED,	   /* by a just-in-time compiler */
	CFI_NO_FILE,
};

struct cfi_rule {
	enum cfi_kind kind;
	bool interrupted; /* its caller did not call it: a signal came */
	unsigned int return_register;
	struct cfi_expression frame; /* the caller's stack pointer */
	const struct cfi_saved *saved;
	size_t saved_count;
};

/* What has been read so far. All zeroes is empty. */
struct cfi_cache {
	struct map tables; /* by the address of a binary */
	struct arena arena;
};

/* The rule at @place; each is worked out once. Never NULL. */
const struct cfi_rule *cfi_find(struct cfi_cache *cache, struct binary *binary, uint64_t place);

/*
 * The bytes by which the x86-64 function at @place lowers the stack pointer below its frame
 * pointer as it starts.
 */
uint64_t cfi_frame_size(struct binary *binary, uint64_t place);

/* Call it before the binaries are freed. */
void cfi_cache_free(struct cfi_cache *cache);

struct cfi_registers {
	uint64_t value[CFI_REGISTERS + 1]; /* the last is arm64's program counter */
	uint64_t known;			   /* a bit for each */
};

/* A copy of a part of a stack. */
struct cfi_memory {
	uint64_t start;
	const uint8_t *bytes;
	size_t size;
};

static inline bool cfi_read(const struct cfi_memory *memory, uint64_t address, uint64_t *word)
{
	uint64_t at = address - memory->start;

	if (at >= memory->size || memory->size - at < sizeof(*word))
		return false;
	memcpy(word, memory->bytes + at, sizeof(*word));
	return true;
}

/* False if it needs a register or memory that is unknown. @frame is the rule's frame address. */
bool cfi_evaluate(struct cfi_expression expression, const struct cfi_registers *registers,
		  const struct cfi_memory *memory, uint64_t frame, uint64_t *value);
