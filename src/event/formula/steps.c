/* Building, folding and evaluating the steps of a formula. */
#include <math.h>

#include "base/macros.h"
#include "event/formula/formula.h"

static const struct value not_counted = { .quality = QUALITY_NOT_COUNTED };

static size_t operand_count(enum formula_op op)
{
	if (op < FORMULA_ESTIMATE)
		return 0;
	if (op == FORMULA_ESTIMATE)
		return 1;
	return op == FORMULA_CHOICE ? 3 : 2;
}

static double calculate(enum formula_op op, double a, double b)
{
	switch (op) {
	case FORMULA_ADD:
		return a + b;
	case FORMULA_SUBTRACT:
		return a - b;
	case FORMULA_MULTIPLY:
		return a * b;
	case FORMULA_DIVIDE:
		return b == 0 ? NAN : a / b;
	case FORMULA_REMAINDER:
		return fmod(a, b);
	case FORMULA_RATIO:
		return b == 0 ? 0 : a / b;
	case FORMULA_MIN:
		return fmin(a, b);
	case FORMULA_MAX:
		return fmax(a, b);
	case FORMULA_LESS:
		return a < b;
	case FORMULA_GREATER:
		return a > b;
	case FORMULA_AT_MOST:
		return a <= b;
	case FORMULA_AT_LEAST:
		return a >= b;
	case FORMULA_AND:
		return a != 0 && b != 0;
	case FORMULA_OR:
		return a != 0 || b != 0;
	case FORMULA_XOR:
		return (a != 0) != (b != 0);
	default:
		return a;
	}
}

/* Whether @side settles @op whatever the other side is. */
static bool settles(enum formula_op op, struct value side)
{
	return value_present(side) &&
	       ((op == FORMULA_AND && side.number == 0) || (op == FORMULA_OR && side.number != 0));
}

static struct value checked(struct value value)
{
	return value_present(value) && !isfinite(value.number) ? not_counted : value;
}

static struct value apply(enum formula_op op, struct value a, struct value b, struct value c)
{
	if (op == FORMULA_CHOICE) {
		struct value taken = a.number != 0 ? b : c;

		taken.quality = quality_worst(taken.quality, a.quality);
		return value_present(a) ? taken : a;
	}
	if (op == FORMULA_ESTIMATE)
		b = (struct value){ .quality = QUALITY_ESTIMATED };
	else if (settles(op, a))
		b = a;
	else if (settles(op, b))
		a = b;
	return checked((struct value){ .number = calculate(op, a.number, b.number),
				       .quality = quality_worst(a.quality, b.quality) });
}

static int add_step(struct formula *formula, struct formula_step step)
{
	if (formula->len >= FORMULA_STEPS_LIMIT)
		return -E2BIG;
	return vec_push(formula, step) < 0 ? -ENOMEM : (int)formula->len - 1;
}

static int add_constant(struct formula *formula, struct value value)
{
	return add_step(formula, (struct formula_step){ FORMULA_CONSTANT, .constant = value });
}

int formula_constant(struct formula *formula, double number)
{
	return add_constant(formula, checked((struct value){ .number = number }));
}

int formula_input(struct formula *formula, const void *input)
{
	return add_step(formula, (struct formula_step){ FORMULA_INPUT, .input = input });
}

int formula_missing(struct formula *formula, const char *why)
{
	return add_step(formula, (struct formula_step){ FORMULA_MISSING, .missing = why });
}

int formula_estimate(struct formula *formula, int a)
{
	return formula_binary(formula, FORMULA_ESTIMATE, a, a);
}

int formula_binary(struct formula *formula, enum formula_op op, int a, int b)
{
	if (a < 0 || b < 0)
		return a < 0 ? a : b;

	const struct formula_step *left = &formula->at[a], *right = &formula->at[b];
	struct value x = left->op == FORMULA_CONSTANT ? left->constant : not_counted;
	struct value y = right->op == FORMULA_CONSTANT ? right->constant : not_counted;
	bool constants = left->op == FORMULA_CONSTANT && right->op == FORMULA_CONSTANT;

	if (constants || settles(op, x) || settles(op, y))
		return add_constant(formula, apply(op, x, y, y));
	if (op != FORMULA_AND && op != FORMULA_OR) {
		if (left->op == FORMULA_MISSING)
			return a;
		if (right->op == FORMULA_MISSING)
			return b;
	}
	return add_step(formula,
			(struct formula_step){ op, { a, op == FORMULA_ESTIMATE ? 0 : b } });
}

int formula_choice(struct formula *formula, int condition, int then, int otherwise)
{
	if (condition < 0 || then < 0 || otherwise < 0)
		return condition < 0 ? condition : min_of(then, otherwise);

	const struct formula_step *test = &formula->at[condition];

	if (test->op == FORMULA_MISSING)
		return condition;
	if (test->op == FORMULA_CONSTANT && test->constant.quality == QUALITY_MEASURED)
		return test->constant.number != 0 ? then : otherwise;
	return add_step(formula,
			(struct formula_step){ FORMULA_CHOICE, { condition, then, otherwise } });
}

int formula_finish(struct formula *formula, int result)
{
	/* First whether each step is needed, then where it has moved to. */
	auto_free uint32_t *places = calloc((size_t)result + 1, sizeof(*places));
	uint32_t kept = 0;

	if (!places)
		return -ENOMEM;
	places[result] = true;
	for (int i = result; i >= 0; i--)
		for (size_t j = 0; places[i] && j < operand_count(formula->at[i].op); j++)
			places[formula->at[i].operands[j]] = true;
	for (int i = 0; i <= result; i++) {
		struct formula_step step = formula->at[i];

		if (!places[i])
			continue;
		for (size_t j = 0; j < operand_count(step.op); j++)
			step.operands[j] = places[step.operands[j]];
		places[i] = kept;
		formula->at[kept++] = step;
	}
	formula->len = kept;
	return 0;
}

const char *formula_why_missing(const struct formula *formula)
{
	const struct formula_step *last = &formula->at[formula->len - 1];

	return last->op == FORMULA_MISSING ? last->missing : NULL;
}

struct value formula_evaluate(const struct formula *formula,
			      struct value (*read)(const void *context, const void *input),
			      const void *context)
{
	auto_free struct value *values =
		formula->len ? calloc(formula->len, sizeof(*values)) : NULL;

	if (!values)
		return not_counted;
	for (size_t i = 0; i < formula->len; i++) {
		const struct formula_step *step = &formula->at[i];
		const uint32_t *at = step->operands;

		if (step->op == FORMULA_CONSTANT)
			values[i] = step->constant;
		else if (step->op == FORMULA_INPUT)
			values[i] = checked(read(context, step->input));
		else if (step->op == FORMULA_MISSING)
			values[i].quality = QUALITY_UNSUPPORTED;
		else
			values[i] = apply(step->op, values[at[0]], values[at[1]], values[at[2]]);
	}
	return values[formula->len - 1];
}
