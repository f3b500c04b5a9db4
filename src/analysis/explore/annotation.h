/* One function's instructions and source lines, with the samples of each. */
#pragma once

#include "analysis/explore/hotspots.h"
#include "isa/listing.h"

#define ANNOTATION_NONE SIZE_MAX

/* Each sample of the function counts in one of these, so together they make up its total. */
struct cost {
	struct weight self;
	struct weight calls; /* in what is called from here, or in the kernel on its behalf */
	struct traits traits;
};

static inline uint64_t cost_period(const struct cost *cost)
{
	return cost->self.period + cost->calls.period;
}

struct annotated_instruction {
	uint64_t place;
	uint64_t address;
	const char *text;		/* NULL if the code cannot be read */
	uint64_t target;		/* the address of a direct jump or call, or 0 */
	size_t target_index;		/* if that is in this function */
	const struct procedure *callee; /* if it is in another */
	const char *inlined;		/* the function whose code this is, if it was inlined */
	uint64_t loop;			/* the address at which its innermost loop starts, or 0 */
	enum insn_flow flow;
	size_t line_index;
	struct cost cost;
};

struct annotated_line {
	const char *file;
	unsigned int line;
	const char *text; /* NULL if the file cannot be read */
	bool has_code;	  /* the others are there to be read with it */
	struct cost cost;
};

/* Why there are no instructions, only the sampled addresses. */
enum code_trouble {
	CODE_READ,
	CODE_NO_FUNCTION,
	CODE_UNREADABLE,
	CODE_OTHER_MACHINE,
	CODE_TOO_LONG,
};

/* Set the first two, and leave the rest zero. */
struct annotation {
	const struct procedure *procedure;
	enum syntax syntax;
	enum code_trouble trouble;
	bool no_capstone, has_numbers; /* all instructions, or some, have numbers for a text */
	struct VEC_OF(struct annotated_instruction) instructions;
	/* The user's own lines: the function's file first, and each file's in order. */
	struct VEC_OF(struct annotated_line) lines;
	struct trait_kinds kinds;
	struct cost cost;
	struct weight total; /* both parts of it */
	struct arena arena;
};

/* Reads the code at the first call, and counts the samples anew at each. 0 or -ENOMEM. */
int annotation_update(struct annotation *annotation, struct hotspots *hotspots,
		      const struct focus *focus);
void annotation_free(struct annotation *annotation);

/* Says what is missing of the code or the source, and why. */
void annotation_add_notes(const struct annotation *annotation, struct result *result);

/* For annotation.c: fills the lines, and each instruction's line_index and inlined. */
int annotation_find_lines(struct annotation *annotation, struct symbols *symbols);

/* For annotation.c: sets each instruction's loop, once the targets are known. 0 or -ENOMEM. */
int annotation_mark_loops(struct annotation *annotation);
