/* The instructions that samples point at, each decoded once. */
#pragma once

#include "isa/recovery.h"
#include "resolve/access/access.h"

/* What an interrupt at one place in the code says. */
struct interruption {
	bool decoded;	   /* otherwise it says nothing */
	bool in_helper;	   /* one of the leaves that arm64's compilers call for an atomic */
	bool in_primitive; /* a library's lock or atomic, whose caller says more */
	enum stall stall;
	struct access_site *site; /* NULL unless the stalled instruction is known */
	struct recovered data;	  /* its address, if that was found */
	uint8_t loaded; /* a register with what was last loaded from @holder, or REGISTER_NONE */
	struct operand holder;
	const struct routine *routine;
	uint64_t address; /* of the place, as linked */
};

/* All zeroes is an empty one. */
struct access_sites {
	struct map routines; /* by function */
	struct map sites;
	struct map interruptions;
	struct arena arena;
};

/* Both give NULL when out of memory. @exact: the instruction is known to start at @place. */
struct access_site *access_site_at(struct access_sites *sites, const struct module *module,
				   uint64_t place, bool exact);
const struct interruption *interruption_at(struct access_sites *sites, const struct module *module,
					   uint64_t place);

/* The call at @place in the helper's own module, as if it did the helper's access; else @helper. */
struct access_site *access_site_of_call(struct access_sites *sites, struct access_site *helper,
					uint64_t place);

/*
 * The call of the program's own that led to @callee, by the return addresses in @stack; or else
 * @callee. *@ip becomes the address of the call.
 */
struct access_site *access_site_of_caller(struct access_sites *sites, struct access_site *callee,
					  const struct call_stack *stack, const struct maps *maps,
					  uint64_t *ip);

void access_sites_free(struct access_sites *sites);
