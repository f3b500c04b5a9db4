/*
 * Formulas over counts, in the dialects of Linux's and Intel's tables.
 *
 * A formula is a list of steps, each of which reads earlier ones. Constants are folded as steps
 * are added. A function that adds steps gives the index of the step with its result, or a negative
 * errno; one that is given such an errno as an operand passes it on.
 */
#pragma once

#include <stdint.h>
#include <tacho.h>

#include "base/cleanup.h"
#include "base/vec.h"
#include "result/value.h"

#define FORMULA_NESTING_LIMIT 100
#define FORMULA_STEPS_LIMIT 50000

enum formula_op {
	FORMULA_CONSTANT,
	FORMULA_INPUT,
	FORMULA_MISSING,
	FORMULA_ESTIMATE, /* its operand, of no better quality than estimated */
	FORMULA_ADD,
	FORMULA_SUBTRACT,
	FORMULA_MULTIPLY,
	FORMULA_DIVIDE,
	FORMULA_REMAINDER,
	FORMULA_RATIO, /* a division that gives 0 for a divisor of 0 */
	FORMULA_MIN,
	FORMULA_MAX,
	FORMULA_LESS,
	FORMULA_GREATER,
	FORMULA_AT_MOST,
	FORMULA_AT_LEAST,
	FORMULA_AND,
	FORMULA_OR,
	FORMULA_XOR,
	FORMULA_CHOICE, /* the condition, the value if it holds, the value if not */
};

struct formula_step {
	enum formula_op op;
	uint32_t operands[3];
	union {
		struct value constant;
		const void *input;   /* the caller's own */
		const char *missing; /* why it has no value on this machine */
	};
};

/* All zeroes is an empty one. */
struct formula VEC_OF(struct formula_step);

struct formula_names {
	/*
	 * Adds the steps for @name, which comes without its backslashes. @function is NULL, or what
	 * was applied to the name: "has_event", "source_count", "strcmp_cpuid_str" or "[0]".
	 */
	int (*resolve)(void *context, const char *function, const char *name,
		       struct tacho_error *err);
	void *context;
};

/* Adds the steps of @text. @names may parse further text into the same formula. */
int formula_parse(struct formula *formula, const char *text, const struct formula_names *names,
		  struct tacho_error *err);

/* These fail with -ENOMEM, or -E2BIG past the limit on steps. */
int formula_constant(struct formula *formula, double number);
int formula_input(struct formula *formula, const void *input);
int formula_missing(struct formula *formula, const char *why);
int formula_estimate(struct formula *formula, int a);
int formula_binary(struct formula *formula, enum formula_op op, int a, int b);
int formula_choice(struct formula *formula, int condition, int then, int otherwise);

/* Drops the steps that @result does not need, which leaves it last. 0 or -ENOMEM. */
int formula_finish(struct formula *formula, int result);

/* Why a finished formula can never have a value; or NULL. */
const char *formula_why_missing(const struct formula *formula);

/*
 * The value of a finished formula, with the worst quality of the inputs that decided it: those of
 * a branch not taken do not matter, nor does the other side of a true "|" or a false "&". What is
 * no finite number is not counted.
 */
struct value formula_evaluate(const struct formula *formula,
			      struct value (*read)(const void *context, const void *input),
			      const void *context);

/* strtod(), whatever the program's locale. */
double formula_read_number(const char *text, const char **end);
