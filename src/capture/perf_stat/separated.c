/*
 * perf stat -x: "[TIME] [PLACE [CPUS]] VALUE UNIT EVENT [CGROUP] [SPREAD%] NS PERCENT METRIC NAME".
 * Old versions end after the event, and the oldest have no unit. perf quotes nothing, so the
 * separator may also be inside an event, or be the locale's decimal comma.
 */
#include <ctype.h>

#include "base/text.h"
#include "capture/perf_stat/line.h"

#define MOST_FIELDS 64
#define MOST_GUESSES 8

struct fields {
	char text[LONGEST_LINE + MOST_FIELDS];
	const char *at[MOST_FIELDS];
	size_t count, next;
	const char *separator;
};

/* Where the field at @text ends, after any quoted part. */
static const char *field_end(const char *text, const char *separator)
{
	const char *closing = *text == '"' ? strchr(text + 1, '"') :
			      *text == '<' ? strchr(text, '>') :
					     NULL;

	return strstr(closing ?: text, separator) ?: strchr(text, '\0');
}

static void split(const char *text, const char *separator, struct fields *fields)
{
	char *to = fields->text;

	fields->count = fields->next = 0;
	fields->separator = separator;
	while (fields->count < MOST_FIELDS) {
		text += *separator == ' ' ? 0 : strspn(text, " ");

		const char *end = field_end(text, separator), *last = end;

		while (last > text && last[-1] == ' ')
			last--;

		size_t quotes = last - text >= 2 && *text == '"' && last[-1] == '"';

		text += quotes ? 1 + strspn(text + 1, " ") : 0;
		fields->at[fields->count++] = to;
		to = mempcpy(to, text, (size_t)(last - text) - quotes);
		*to++ = '\0';
		if (!*end)
			break;
		text = end + strlen(separator);
	}
}

static const char *peek(const struct fields *fields, size_t ahead)
{
	return fields->next + ahead < fields->count ? fields->at[fields->next + ahead] : "";
}

static bool is_whole(const char *end)
{
	return end && !*end;
}

static size_t digit_count(const char *text)
{
	return strspn(text, "0123456789");
}

/* Takes a number's field, and its @decimals too if a decimal comma made them a field. */
static void take_number(struct fields *fields, size_t decimals, const char *suffix, char *number,
			size_t size)
{
	const char *whole = peek(fields, 0), *fraction = peek(fields, 1);
	bool parted = text_equal(fields->separator, ",") && *whole && !whole[digit_count(whole)] &&
		      digit_count(fraction) == decimals && text_equal(fraction + decimals, suffix);

	snprintf(number, size, "%.48s%s%.12s", whole, parted ? "." : "", parted ? fraction : "");
	fields->next += 1 + parted;
}

/* Takes nothing unless it is such a number. */
static bool take_figure(struct fields *fields, size_t decimals, const char *suffix, double *figure)
{
	size_t start = fields->next;
	char text[64];
	double number;

	take_number(fields, decimals, suffix, text, sizeof(text));

	const char *end = take_decimal(text, &number);

	if (end && text_equal(end, suffix))
		*figure = number;
	else
		fields->next = start;
	return fields->next != start;
}

static bool read_scope(struct fields *fields, struct line *line)
{
	/* A spreadsheet drops a time's last zeroes, but then a value or a place still follows. */
	const char *first = peek(fields, 0), *second = peek(fields, 1);
	bool more = strpbrk(first, ".,") && (take_value(second, line) || take_place(second, line));
	double cpus;

	if (is_whole(take_time(first, line)) ||
	    (more && is_whole(take_decimal(first, &line->time))))
		fields->next++;
	else
		line->time = NAN;
	first = peek(fields, 0);
	if (!is_whole(take_place(first, line))) {
		line->scope = (struct scope){ 0 };
		fields->next += read_thread(first, strlen(first), line);
		return true;
	}
	fields->next++;
	if (!scope_sums_cpus(&line->scope))
		return true;
	if (!is_whole(take_decimal(peek(fields, 0), &cpus)))
		return false;
	line->scope.cpus = (int)fmin(cpus, IDS_LIMIT);
	fields->next++;
	return true;
}

static bool ends_inside_slashes(const char *event)
{
	const char *slash = strchr(event, '/');

	return slash && !strchr(slash + 1, '/') && !text_after(event, "mem:");
}

static bool read_event(struct fields *fields, struct line *line)
{
	bool parts_at_colons = text_equal(fields->separator, ":");
	size_t used = 0;

	do {
		used += (size_t)snprintf(line->event + used, sizeof(line->event) - used, "%s%s",
					 used ? fields->separator : "", peek(fields, 0));
		fields->next++;
	} while (used < sizeof(line->event) && fields->next < fields->count &&
		 (ends_inside_slashes(line->event) ||
		  (parts_at_colons && isalpha((unsigned char)*peek(fields, 0)))));
	/* A spreadsheet that saves with another separator has also replaced an event's commas. */
	if (!parts_at_colons && strlen(fields->separator) == 1)
		for (char *at = line->event; (at = strchr(at, *fields->separator)); at++)
			*at = ',';
	return used < sizeof(line->event) && may_be_event(line->event) &&
	       !ends_inside_slashes(line->event);
}

static bool read_count(struct fields *fields, struct line *line)
{
	char value[64];

	take_number(fields, digit_count(peek(fields, 1)) == 6 ? 6 : 2, "", value, sizeof(value));
	if (!is_whole(take_value(value, line)))
		return false;

	const char *unit = peek(fields, 0);

	if (*unit && (!*peek(fields, 1) || is_surely_event(unit) || strchr(unit, '/')))
		return read_event(fields, line);
	if (strlen(unit) >= sizeof(line->unit) || (*unit && !may_be_event(unit) && *unit != '%'))
		return false;
	/* perf groups no digits here, so three after the mark of a scaled count are decimals. */
	if (*unit && !text_equal(unit, "ns") && is_whole(take_decimal(value, &(double){ 0 })))
		take_decimal(value, &line->value.number);
	text_copy(line->unit, sizeof(line->unit), unit);
	fields->next++;
	return read_event(fields, line);
}

static bool read_times(struct fields *fields, struct line *line)
{
	struct line running = empty_line();
	double metric;

	if (!is_digit(*peek(fields, 0))) {
		text_copy(line->cgroup, sizeof(line->cgroup), peek(fields, 0));
		fields->next++;
	}
	take_figure(fields, 2, "%", &line->spread_percent);
	if (!is_whole(take_value(peek(fields, 0), &running)))
		return false;
	fields->next++;
	if (!take_figure(fields, 2, "", &line->running_percent))
		return false;
	line->running_ns = running.value.number;
	take_figure(fields, 2, "%", &line->spread_percent);
	if (take_figure(fields, 3, "", &metric) && text_equal(peek(fields, 0), "CPUs utilized"))
		line->cpus_used = metric;
	return true;
}

static bool read_with(const char *text, const char *separator, bool terse, struct line *line)
{
	struct fields fields;

	*line = empty_line();
	split(text, separator, &fields);
	if (!read_scope(&fields, line) || !read_count(&fields, line))
		return false;
	if (read_times(&fields, line))
		return true;
	return terse && *separator != ' ' && !*peek(&fields, 0) && !strchr(line->event, ' ');
}

/* A separator follows a number or "<not counted>"; before an empty unit it is there twice. */
static bool guess_at(const char *text, const char *start, char separator[SEPARATOR_SIZE],
		     bool terse, struct line *line)
{
	char guess[SEPARATOR_SIZE];
	size_t length = 0;

	while (start[length] && !isalnum((unsigned char)start[length]) &&
	       !strchr("<\"", start[length]))
		length++;
	for (size_t size = 1; size <= length && size < sizeof(guess); size++) {
		text_copy(guess, size + 1, start);
		if (*guess != '.' && read_with(text, guess, terse, line)) {
			text_copy(separator, SEPARATOR_SIZE, guess);
			return true;
		}
	}
	return false;
}

bool line_read_separated(const char *text, char separator[SEPARATOR_SIZE], bool terse,
			 struct line *line)
{
	size_t guesses = 0;

	if (*separator && read_with(text, separator, terse, line))
		return true;
	for (const char *at = text; *at && guesses < MOST_GUESSES; at++) {
		if ((!is_digit(*at) && *at != '>') || isalnum((unsigned char)at[1]))
			continue;
		guesses++;
		if (guess_at(text, at + 1 + (at[1] == '"'), separator, terse, line))
			return true;
	}
	return false;
}
