/* Where the probes of a function go. */
#pragma once

#include "host/pmu.h"

#define PROBE_SITES_LIMIT 64

enum probe_kind {
	PROBE_ENTRY,
	PROBE_RETURN,	  /* at the entry, from where the kernel replaces the return address */
	PROBE_INSTRUCTION /* on one of the function's return instructions */
};

struct probe_site {
	enum probe_kind kind;
	uint64_t offset; /* in the file */
	uint64_t id;	 /* of its tracepoint, once it is defined */
};

struct probed_function {
	const char *name; /* as the user spelled it */
	const char *path;
	struct VEC_OF(struct probe_site) sites; /* of its overloads and clones too */
};

/*
 * Looks for @spelling, "NAME" or "NAME@FILE", in the first of @paths that has it. @paths starts
 * with the program. The caller frees the sites.
 */
int probe_find_function(const char *spelling, const struct names *paths,
			struct probed_function *function, struct tacho_error *err);

/* The sites of the function at @address in tacho itself. */
int probe_own_function(uintptr_t address, struct probed_function *function,
		       struct tacho_error *err);

/* A site that @program passes once as it starts; none if it is a script. */
void probe_program_start(const char *program, struct probed_function *function);
