#include "cli/options.h"

#include <getopt.h>

#include "base/clock.h"
#include "base/error.h"
#include "base/nearest.h"
#include "base/text.h"
#include "cli/help/spellings.h"
#include "render/text/screen.h"

#define OPTIONS_LIMIT 96
#define FIRST_LONG_ONLY 256 /* getopt's values for options without a letter */
#define HELP_COLUMN 26
#define LONGEST_SECONDS 1e9

int option_flag(void *field, const char *text, struct tacho_error *err)
{
	*(bool *)field = true;
	return 0;
}

int option_text(void *field, const char *text, struct tacho_error *err)
{
	*(const char **)field = text;
	return 0;
}

int option_texts(void *field, const char *text, struct tacho_error *err)
{
	return vec_push((struct option_texts *)field, text) < 0 ? error_no_memory(err) : 0;
}

int option_positive(void *field, const char *text, struct tacho_error *err)
{
	if (text_to_u64(text, field) < 0 || *(uint64_t *)field == 0)
		return error_set(err, EINVAL, "'%s' is not a whole number above 0", text);
	return 0;
}

int option_ids(void *field, const char *text, struct tacho_error *err)
{
	int status = text_to_ids(text, field);

	if (status == -E2BIG)
		return error_set(err, E2BIG, "'%s' names more than %d numbers", text, IDS_LIMIT);
	if (status < 0 || ((struct ids *)field)->len == 0)
		return error_set(err, EINVAL, "'%s' is not a list of numbers such as 1,4-7", text);
	return 0;
}

int option_seconds(void *field, const char *text, struct tacho_error *err)
{
	static const struct {
		const char *suffix;
		double seconds;
	} units[] = { { "", 1 }, { "s", 1 }, { "ms", 1e-3 }, { "m", 60 }, { "h", 3600 } };
	char *suffix;
	double number = strtod(text, &suffix);

	for (size_t i = 0; i < ARRAY_SIZE(units); i++) {
		double seconds = number * units[i].seconds;

		if (text_equal(suffix, units[i].suffix) && seconds >= 1e-9 &&
		    seconds <= LONGEST_SECONDS) {
			*(uint64_t *)field = (uint64_t)(seconds * (double)NS_PER_S);
			return 0;
		}
	}
	return error_set(err, EINVAL, "'%s' is not a time above 0, such as 5, 0.5 or 200ms", text);
}

int option_milliseconds(void *field, const char *text, struct tacho_error *err)
{
	char with_unit[64];
	bool plain = !text[strspn(text, "0123456789.")] && strlen(text) < sizeof(with_unit) - 2;

	snprintf(with_unit, sizeof(with_unit), "%sms", text);
	if (option_seconds(field, plain ? with_unit : text, NULL) < 0)
		return error_set(err, EINVAL, "'%s' is not a time above 0, such as 500 or 2s",
				 text);
	return 0;
}

/* The tables as getopt_long() wants them. */
struct parser {
	struct option longs[OPTIONS_LIMIT + 2];
	char letters[3 * OPTIONS_LIMIT + 4];
	const struct option_spec *specs[OPTIONS_LIMIT];
	void *fields[OPTIONS_LIMIT];
	size_t count;
};

static void *field_of(const struct option_group *group, const struct option_spec *spec,
		      void *arguments)
{
	return (char *)arguments + group->offset + spec->offset;
}

static void add_option(struct parser *parser, const struct option_spec *spec, void *field)
{
	int colons = (spec->argument != NULL) + option_argument_is_optional(spec);
	int value = spec->letter ? spec->letter : FIRST_LONG_ONLY + (int)parser->count;
	size_t used = strlen(parser->letters);

	if (parser->count == OPTIONS_LIMIT)
		abort();
	if (spec->letter)
		snprintf(parser->letters + used, sizeof(parser->letters) - used, "%c%.*s",
			 spec->letter, colons, "::");
	parser->longs[parser->count] = (struct option){ spec->name, colons, NULL, value };
	parser->specs[parser->count] = spec;
	parser->fields[parser->count++] = field;
}

/* The index of the option that getopt knows as @value, or the count if there is none. */
static size_t find_value(const struct parser *parser, int value)
{
	size_t i = 0;

	while (i < parser->count && parser->longs[i].val != value)
		i++;
	return i;
}

static int refuse_unknown(const struct parser *parser, const char *command, const char *word,
			  struct tacho_error *err)
{
	char typed[NEAREST_NAME_SIZE], see_also[64];
	struct nearest nearest = { .typed = typed };

	if (optopt) {
		snprintf(typed, sizeof(typed), "%c", optopt);
		error_describe(err, EINVAL, "unknown option -%c", optopt);
	} else {
		word += strspn(word, "-");
		text_copy(typed, min_of(sizeof(typed), strcspn(word, "=") + 1), word);
		error_describe(err, EINVAL, "unknown option --%s", typed);
		for (size_t i = 0; i < parser->count; i++)
			nearest_offer(&nearest, parser->specs[i]->name);
		nearest_offer(&nearest, "help");
	}
	snprintf(see_also, sizeof(see_also), "'tacho %s --help' lists the options", command);
	if (!spellings_explain_option(command, optopt ? "-" : "--", typed, err))
		nearest_remedy(&nearest, "--", see_also, err);
	return -EINVAL;
}

static int refuse(const struct parser *parser, char **argv, struct tacho_error *err)
{
	size_t index = find_value(parser, optopt);

	if (index == parser->count)
		return refuse_unknown(parser, argv[0], argv[optind - 1], err);

	const struct option_spec *spec = parser->specs[index];

	if (spec->argument)
		return error_set(err, EINVAL, "%s needs an argument: %s", argv[optind - 1],
				 spec->argument);
	return error_set(err, EINVAL, "--%s takes no argument", spec->name);
}

int options_parse(const struct option_group *groups, void *arguments, int argc, char **argv,
		  bool stop_at_first_word, struct tacho_error *err)
{
	struct parser parser = { 0 };
	int value;

	text_copy(parser.letters, sizeof(parser.letters), stop_at_first_word ? "+h" : "h");
	for_each_option(group, spec, groups)
		add_option(&parser, spec, field_of(group, spec, arguments));
	parser.longs[parser.count] = (struct option){ .name = "help", .val = 'h' };

	opterr = optind = 0;
	while ((value = getopt_long(argc, argv, parser.letters, parser.longs, NULL)) != -1) {
		size_t index = find_value(&parser, value);

		if (value == 'h')
			return OPTIONS_WANT_HELP;
		if (index == parser.count)
			return refuse(&parser, argv, err);

		int status = parser.specs[index]->set(parser.fields[index], optarg, err);

		if (status < 0) {
			error_context(err, "--%s", parser.specs[index]->name);
			return status;
		}
	}
	return optind;
}

void options_free(const struct option_group *groups, void *arguments)
{
	for_each_option(group, spec, groups) {
		void *field = field_of(group, spec, arguments);

		if (spec->set == option_texts)
			vec_free((struct option_texts *)field);
		else if (spec->set == option_ids)
			vec_free((struct ids *)field);
	}
}

static void print_option(struct screen *screen, const struct option_spec *spec)
{
	screen_space(screen, 2);
	if (spec->letter)
		screen_printf(screen, STYLE_STRONG, "-%c,", spec->letter);
	screen_move_to(screen, 6);
	screen_printf(screen, STYLE_STRONG, "--%s", spec->name);
	screen_space(screen, !option_argument_is_optional(spec));
	screen_text(screen, STYLE_PLAIN, spec->argument);
	if (screen->column + 2 > HELP_COLUMN)
		screen_end_line(screen);
	screen_move_to(screen, HELP_COLUMN);
	screen_wrap(screen, STYLE_PLAIN, HELP_COLUMN, spec->help);
}

void options_print_help(const struct option_group *groups, struct screen *screen)
{
	const char *title = "";

	for_each_option(group, spec, groups) {
		if (!spec->help)
			continue;
		if (!text_equal(title, group->title))
			screen_heading(screen, group->title);
		title = group->title;
		print_option(screen, spec);
	}
}
