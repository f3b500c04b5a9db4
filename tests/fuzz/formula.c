/* A formula, in which a name's first letter says what it stands for. */
#include "event/formula/formula.h"

#include <math.h>

#include "fuzz.h"

static int resolve(void *formula, const char *function, const char *name, struct tacho_error *err)
{
	if (*name == '#')
		return formula_constant(formula, (double)strlen(name) - 1);
	return *name == 'm' ? formula_missing(formula, "missing") : formula_input(formula, NULL);
}

static struct value read_input(const void *context, const void *input)
{
	return (struct value){ .number = 3, .quality = QUALITY_SCALED };
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	auto_free char *text = fuzz_text(data, size);
	auto_vec struct formula formula = { 0 };
	struct tacho_error err = { 0 };
	int step =
		formula_parse(&formula, text, &(struct formula_names){ resolve, &formula }, &err);

	if (step < 0 && !err.message[0])
		abort();
	if (step < 0 || formula_finish(&formula, step) < 0)
		return 0;

	struct value value = formula_evaluate(&formula, read_input, NULL);

	if (value_present(value) && (!isfinite(value.number) || formula_why_missing(&formula)))
		abort();
	return 0;
}
