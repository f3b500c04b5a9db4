#include "capture/perf_stat/line.h"

#include <ctype.h>

#include "base/text.h"
#include "event/generic.h"
#include "event/terms.h"

#define DIGITS "0123456789"
#define MOST_DIGITS 40
#define LONGEST_ID 9

/* The length of the mark that @text starts with, if a digit follows it; or 0. */
static size_t mark_length(const char *text, const char *const *marks)
{
	for (; *marks; marks++) {
		const char *after = text_after(text, *marks);

		if (after && is_digit(*after))
			return strlen(*marks);
	}
	return 0;
}

static const char *const decimal_marks[] = { ".", ",", "\u066b", NULL };
static const char *const group_marks[] = { ",", ".", " ", "'", "\u2019", "\u066c", NULL };

struct digits {
	char text[MOST_DIGITS + 16];
	size_t count;
	int exponent; /* of the last digit */
};

/* NULL if there are none, or too many. */
static const char *take_digits(const char *text, struct digits *digits)
{
	size_t count = text ? strspn(text, DIGITS) : 0;

	if (!count || digits->count + count > MOST_DIGITS)
		return NULL;
	memcpy(digits->text + digits->count, text, count);
	digits->count += count;
	return text + count;
}

/* A spreadsheet writes "1.9E+09". */
static const char *take_exponent(const char *text, int *exponent)
{
	if (!text || (*text != 'e' && *text != 'E') || (text[1] != '+' && text[1] != '-') ||
	    strspn(text + 2, DIGITS) != 2)
		return text;
	*exponent += (text[1] == '-' ? -1 : 1) * (10 * (text[2] - '0') + text[3] - '0');
	return text + 4;
}

/* With an exponent in place of the point, strtod() needs no locale. */
static const char *take_fraction(const char *text, struct digits *digits, double *number)
{
	size_t whole = digits->count, mark = text ? mark_length(text, decimal_marks) : 0;

	if (mark)
		text = take_digits(text + mark, digits);
	digits->exponent = -(int)(digits->count - whole);
	text = take_exponent(text, &digits->exponent);
	snprintf(digits->text + digits->count, sizeof(digits->text) - digits->count, "e%d",
		 digits->exponent);
	if (text)
		*number = strtod(digits->text, NULL);
	return text;
}

const char *take_decimal(const char *text, double *number)
{
	struct digits digits = { 0 };

	return take_fraction(take_digits(text, &digits), &digits, number);
}

/*
 * What follows the groups of digits at @text, which all have one mark and end with a group of three
 * or, in Chinese, four. India has groups of two before that. perf prints two, six or nine decimals,
 * so those are never taken for a group.
 */
static const char *groups_end(const char *text)
{
	size_t mark = mark_length(text, group_marks);
	const char *end = text;

	for (const char *at = text; mark && strncmp(at, text, mark) == 0;) {
		size_t count = strspn(at + mark, DIGITS);

		if (count < 2 || count > 4)
			break;
		at += mark + count;
		if (count == 3 || (count == 4 && *text == ','))
			end = at;
	}
	return end;
}

const char *take_value(const char *text, struct line *line)
{
	const char *end = text_after(text, "<not counted>");
	struct digits digits = { 0 };

	line->value.quality = end ? QUALITY_NOT_COUNTED : QUALITY_UNSUPPORTED;
	if (end || (end = text_after(text, "<not supported>")))
		return end;
	line->value.quality = QUALITY_MEASURED;
	end = take_digits(text, &digits);
	if (!end)
		return NULL;

	const char *last = digits.count <= 4 && *text != '0' ? groups_end(end) : end;

	if (take_exponent(last, &(int){ 0 }) != last)
		last = end;
	while (end && end < last)
		end = take_digits(end + strcspn(end, DIGITS), &digits);
	end = take_fraction(end, &digits, &line->value.number);
	line->has_fraction = digits.exponent < 0;
	if (digits.exponent > 0) /* its last digits are gone */
		line->value.quality = QUALITY_ESTIMATED;
	return end;
}

const char *take_time(const char *text, struct line *line)
{
	const char *point = text + strspn(text, DIGITS);

	if (!mark_length(point, decimal_marks) || strspn(point + 1, DIGITS) != 9)
		return NULL;
	return take_decimal(text, &line->time);
}

static const char *take_id(const char *text, const char *prefix, int *id)
{
	const char *digits = text_after(text, prefix);
	size_t count = digits ? strspn(digits, DIGITS) : 0;

	if (!count || count > LONGEST_ID)
		return NULL;
	*id = (int)strtol(digits, NULL, 10);
	return digits + count;
}

const char *take_place(const char *text, struct line *line)
{
	struct scope scope = { 0 };
	const char *end, *further;

	if ((end = take_id(text, "CPU", &scope.cpu))) {
		scope.split = SPLIT_CPU;
	} else if ((end = take_id(text, "N", &scope.node))) {
		scope.split = SPLIT_NODE;
	} else if ((end = take_id(text, "S", &scope.socket))) {
		scope.split = SPLIT_SOCKET;
		if ((further = take_id(end, "-D", &scope.die))) {
			scope.split = SPLIT_DIE;
			end = further;
		}
		if ((further = take_id(end, "-C", &scope.core))) {
			scope.split = SPLIT_CORE;
			end = further;
		}
	}
	line->scope = scope;
	return end;
}

bool read_thread(const char *text, size_t length, struct line *line)
{
	const char *dash = memrchr(text, '-', length);
	int tid;

	if (!dash || take_id(dash, "-", &tid) != text + length ||
	    (size_t)(dash - text) >= sizeof(line->comm))
		return false;
	line->scope = (struct scope){ .split = SPLIT_THREAD, .tid = tid };
	text_copy(line->comm, (size_t)(dash - text) + 1, text);
	return true;
}

bool may_be_event(const char *name)
{
	bool has_letter = false;

	for (const char *at = name; *at; at++) {
		if (!isalnum((unsigned char)*at) && !strchr("_-.:/=,*@[]+ '", *at))
			return false;
		has_letter |= isalpha((unsigned char)*at) != 0;
	}
	return has_letter && (isalpha((unsigned char)*name) || *name == '_');
}

bool is_surely_event(const char *name)
{
	const char *slash = strchr(name, '/');
	struct generic_event generic;
	char head[LINE_NAME_SIZE];
	__u64 code;

	text_copy(head, min_of(sizeof(head), strcspn(name, ":") + 1), name);
	return generic_event_find(head, &generic) ||
	       (strlen(head) > 3 && terms_parse_raw(head, &code)) ||
	       (slash && strchr(slash + 1, '/')) || (strchr(head, '_') && strchr(head, '.'));
}
