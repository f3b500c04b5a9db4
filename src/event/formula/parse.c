/* The text of a formula, parsed by precedence climbing. */
#include <locale.h>

#include "base/error.h"
#include "base/text.h"
#include "event/formula/formula.h"

#define NAME_SIZE 256

struct parser {
	struct formula *formula;
	const struct formula_names *names;
	struct tacho_error *err;
	const char *text;
	const char *at;
	unsigned int depth;
	bool described; /* @err already says what failed */
};

/* Longer spellings come first. Intel's tables have a space in "> =". */
static const struct infix {
	const char *text;
	enum formula_op op;
	int precedence;
} infixes[] = {
	{ "+", FORMULA_ADD, 5 },       { "-", FORMULA_SUBTRACT, 5 },
	{ "*", FORMULA_MULTIPLY, 6 },  { "/", FORMULA_DIVIDE, 6 },
	{ "%", FORMULA_REMAINDER, 6 }, { "||", FORMULA_OR, 1 },
	{ "|", FORMULA_OR, 1 },	       { "^", FORMULA_XOR, 2 },
	{ "&&", FORMULA_AND, 3 },      { "&", FORMULA_AND, 3 },
	{ "<=", FORMULA_AT_MOST, 4 },  { "< =", FORMULA_AT_MOST, 4 },
	{ ">=", FORMULA_AT_LEAST, 4 }, { "> =", FORMULA_AT_LEAST, 4 },
	{ "<", FORMULA_LESS, 4 },      { ">", FORMULA_GREATER, 4 },
};

double formula_read_number(const char *text, const char **end)
{
	locale_t c = newlocale(LC_ALL_MASK, "C", NULL);
	double number = strtod_l(text, (char **)end, c);

	freelocale(c);
	return number;
}

static bool is_digit(char c)
{
	return c >= '0' && c <= '9';
}

static bool is_name_character(char c)
{
	return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || is_digit(c) ||
	       (c && strchr("_.:@#\\", c));
}

static void skip_space(struct parser *p)
{
	while (*p->at == ' ' || (*p->at >= '\t' && *p->at <= '\r'))
		p->at++;
}

static bool accept(struct parser *p, const char *symbol)
{
	skip_space(p);

	const char *rest = *p->at == *symbol ? text_after(p->at, symbol) : NULL;

	if (!rest || (is_name_character(*symbol) && is_name_character(*rest)))
		return false;
	p->at = rest;
	return true;
}

static int expected(struct parser *p, const char *what)
{
	p->described = true;
	return error_set(p->err, EBADMSG, "expected %s at character %td", what,
			 p->at - p->text + 1);
}

/* Gives @step if @symbol follows. */
static int close_with(struct parser *p, int step, const char *symbol, const char *quoted)
{
	return step < 0 || accept(p, symbol) ? step : expected(p, quoted);
}

static int read_name(struct parser *p, char name[NAME_SIZE])
{
	size_t length = 0;

	skip_space(p);
	for (; is_name_character(*p->at) && length < NAME_SIZE - sizeof("(%)"); p->at++) {
		if (*p->at == '\\' && p->at[1])
			p->at++;
		name[length++] = *p->at;
	}
	name[length] = '\0';
	if (!length || is_name_character(*p->at))
		return expected(p, length ? "a shorter name" : "a number, a name or '('");
	/* Intel's thresholds name metrics such as "metric_TMA_Retiring(%)". */
	if (text_after(p->at, "(%)")) {
		text_copy(name + length, NAME_SIZE - length, "(%)");
		p->at += strlen("(%)");
	}
	return 0;
}

static int resolve(struct parser *p, const char *function, const char *name)
{
	struct tacho_error err = { 0 };
	int step = p->names->resolve(p->names->context, function, name, &err);

	if (step < 0 && err.message[0]) {
		p->described = true;
		if (p->err)
			*p->err = err;
	}
	return step;
}

static int parse_choice(struct parser *p);

static int parse_pair(struct parser *p, enum formula_op op)
{
	int a = close_with(p, parse_choice(p), ",", "','");

	return a < 0 ? a : formula_binary(p->formula, op, a, parse_choice(p));
}

static int parse_arguments(struct parser *p, const char *function)
{
	char name[NAME_SIZE];

	if (text_equal(function, "min"))
		return parse_pair(p, FORMULA_MIN);
	if (text_equal(function, "max"))
		return parse_pair(p, FORMULA_MAX);
	if (text_equal(function, "d_ratio"))
		return parse_pair(p, FORMULA_RATIO);
	if (text_equal(function, "estimate"))
		return formula_estimate(p->formula, parse_choice(p));
	if (text_equal(function, "has_event") || text_equal(function, "source_count") ||
	    text_equal(function, "strcmp_cpuid_str"))
		return read_name(p, name) ?: resolve(p, function, name);
	p->described = true;
	return error_set(p->err, EBADMSG, "unknown function '%s'", function);
}

/* Not inlined, so that a level of parentheses does not take a name's room on the stack. */
static __attribute__((noinline)) int parse_name(struct parser *p)
{
	char name[NAME_SIZE];
	int status = read_name(p, name);

	if (status < 0)
		return status;
	if (accept(p, "("))
		return close_with(p, parse_arguments(p, name), ")", "')'");
	return resolve(p, accept(p, "[0]") ? "[0]" : NULL, name);
}

static int parse_operand(struct parser *p)
{
	bool negative = false;
	int step;

	while (accept(p, "-"))
		negative = !negative;
	if (accept(p, "("))
		step = close_with(p, parse_choice(p), ")", "')'");
	else if (is_digit(*p->at) || (*p->at == '.' && is_digit(p->at[1])))
		step = formula_constant(p->formula, formula_read_number(p->at, &p->at));
	else
		step = parse_name(p);
	if (!negative)
		return step;
	return formula_binary(p->formula, FORMULA_SUBTRACT, formula_constant(p->formula, 0), step);
}

static const struct infix *next_infix(struct parser *p)
{
	skip_space(p);
	for (size_t i = 0; i < ARRAY_SIZE(infixes); i++)
		if (*p->at == infixes[i].text[0] && text_after(p->at, infixes[i].text))
			return &infixes[i];
	return NULL;
}

static int parse_infix(struct parser *p, int above)
{
	int step = parse_operand(p);
	const struct infix *infix;

	while (step >= 0 && (infix = next_infix(p)) && infix->precedence > above) {
		p->at += strlen(infix->text);
		step = formula_binary(p->formula, infix->op, step,
				      parse_infix(p, infix->precedence));
	}
	return step;
}

static int parse_choice(struct parser *p)
{
	if (++p->depth > FORMULA_NESTING_LIMIT) {
		p->described = true;
		return error_set(p->err, E2BIG, "it is nested more than %d deep",
				 FORMULA_NESTING_LIMIT);
	}

	int step = parse_infix(p, 0);

	if (step >= 0 && accept(p, "if")) {
		int condition = close_with(p, parse_infix(p, 0), "else", "'else'");

		step = condition < 0 ? condition :
				       formula_choice(p->formula, condition, step, parse_choice(p));
	}
	p->depth--;
	return step;
}

int formula_parse(struct formula *formula, const char *text, const struct formula_names *names,
		  struct tacho_error *err)
{
	struct parser p = { formula, names, err, text, text };
	int step = parse_choice(&p);

	skip_space(&p);
	if (step >= 0)
		return *p.at ? expected(&p, "an operator") : step;
	if (p.described)
		return step;
	if (step == -E2BIG)
		return error_set(err, E2BIG, "it has more than %d terms", FORMULA_STEPS_LIMIT);
	return error_no_memory(err);
}
