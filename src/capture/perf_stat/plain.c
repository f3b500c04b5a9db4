/* "[TIME] [PLACE [CPUS]] VALUE [UNIT] EVENT [CGROUP] [# metric] [( +- 1.00% )] [(50.00%)]" */
#include "base/text.h"
#include "capture/perf_stat/line.h"

#define BLANKS " \t"
#define MOST_WORDS 4

static const char *skip_blanks(const char *text)
{
	return text + strspn(text, BLANKS);
}

/* A thread's name may have blanks in it, so it ends where a value follows "-1234". */
static const char *take_thread(const char *text, struct line *line)
{
	for (size_t at = 0; text[at] && at < sizeof(line->comm) + 16; at++) {
		const char *end =
			strchr(BLANKS, text[at]) ? take_value(skip_blanks(text + at), line) : NULL;

		if (end && strspn(end, BLANKS) && read_thread(text, at, line))
			return text + at;
	}
	return NULL;
}

static const char *take_scope(const char *text, struct line *line)
{
	const char *end = take_place(text, line);
	double cpus;

	if (!end || !*end || !strchr(BLANKS, *end)) {
		line->scope = (struct scope){ 0 };
		return take_thread(text, line) ?: text;
	}
	if (!scope_sums_cpus(&line->scope))
		return end;
	end = take_decimal(skip_blanks(end), &cpus);
	if (end)
		line->scope.cpus = (int)fmin(cpus, IDS_LIMIT);
	return end;
}

static bool is_unit(const char *word, bool beside_value)
{
	static const char *const units[] = { "msec", "ns", "Joules", "MiB", "MB", "Bytes" };

	for (size_t i = 0; i < ARRAY_SIZE(units); i++)
		if (text_equal(word, units[i]))
			return true;
	/* perf leaves room for a unit, so an event never stands right beside its value. */
	return beside_value && !is_surely_event(word) && strlen(word) < 8;
}

static bool read_names(const char *text, size_t length, struct line *line)
{
	char copy[LONGEST_LINE], *state;
	const char *words[MOST_WORDS + 1] = { NULL }, **word = words;
	size_t count = 0;

	text_copy(copy, min_of(length + 1, sizeof(copy)), text);
	for (char *each = strtok_r(copy, BLANKS, &state); each;
	     each = strtok_r(NULL, BLANKS, &state)) {
		if (count == MOST_WORDS)
			return false;
		words[count++] = each;
	}
	if (count > 1 && is_unit(*word, strspn(text, BLANKS) == 1))
		text_copy(line->unit, sizeof(line->unit), *word++);
	if (!*word || strlen(*word) >= sizeof(line->event) / 2)
		return false;

	/* Units that were not merged are written as "event [pmu]". */
	const char *event = *word++, *pmu = *word && **word == '[' ? *word++ : NULL;

	snprintf(line->event, sizeof(line->event), "%s%s%s", event, pmu ? " " : "", pmu ?: "");
	if (*word)
		text_copy(line->cgroup, sizeof(line->cgroup), *word++);
	return !*word && may_be_event(line->event);
}

/* Old versions write "task-clock (msec)", and the share of the time in square brackets. */
static void read_remarks(const char *text, struct line *line)
{
	double number;

	if (text_after(text, "(msec)"))
		text_copy(line->unit, sizeof(line->unit), "msec");
	line->running_percent = value_present(line->value) ? 100 : 0;
	while ((text = strpbrk(text, "(["))) {
		const char *inside = skip_blanks(++text), *spread = text_after(inside, "+-");
		const char *end = take_decimal(spread ? skip_blanks(spread) : inside, &number);

		if (end && *end == '%')
			*(spread ? &line->spread_percent : &line->running_percent) = number;
	}
}

static size_t names_length(const char *text)
{
	size_t length = strcspn(text, "#(");
	const char *bracket = memrchr(text, '[', length);

	return bracket && is_digit(*skip_blanks(bracket + 1)) ? (size_t)(bracket - text) : length;
}

bool line_read_plain(const char *text, struct line *line)
{
	*line = empty_line();
	text = take_scope(skip_blanks(take_time(text, line) ?: text), line);
	text = text ? take_value(skip_blanks(text), line) : NULL;
	if (!text || !*text || !strchr(BLANKS, *text))
		return false;

	size_t length = names_length(text);

	if (!read_names(text, length, line))
		return false;
	read_remarks(text + length, line);
	return true;
}
