#include "cli/help/complete.h"

#include "base/text.h"
#include "cli/help/commands.h"
#include "cli/help/values.h"

/* Where the words before the cursor have led. */
struct place {
	const struct command *command;	      /* NULL before its name */
	const struct command *parser;	      /* whose struct of arguments its options fill */
	const struct command *const *choices; /* the commands that may be named next, or NULL */
	bool past_options;
	bool in_help;
};

/* An option that takes an argument, and the start of that if it is in the same word. */
struct wanting {
	const struct option_group *group;
	const struct option_spec *spec;
	const char *argument;
};

/* As for getopt, the start of a name will do, and a whole name wins. */
static struct wanting find_long(const struct command *command, const char *name)
{
	size_t length = strcspn(name, "=");
	struct wanting found = { 0 };

	for_each_option(group, spec, command->groups)
		if (strncmp(spec->name, name, length) == 0 && (!found.spec || !spec->name[length]))
			found = (struct wanting){ group, spec,
						  name[length] ? name + length + 1 : NULL };
	return found.spec && found.spec->argument ? found : (struct wanting){ 0 };
}

static struct wanting find_short(const struct command *command, const char *letters)
{
	for (; *letters; letters++)
		for_each_option(group, spec, command->groups)
			if (spec->letter == *letters && spec->argument)
				return (struct wanting){ group, spec,
							 letters[1] ? letters + 1 : NULL };
	return (struct wanting){ 0 };
}

static bool is_option(const struct place *place, const char *word)
{
	return !place->past_options && word[0] == '-';
}

static struct wanting find_wanting(const struct place *place, const char *word)
{
	if (!place->command || !is_option(place, word) || text_equal(word, "--"))
		return (struct wanting){ 0 };
	return word[1] == '-' ? find_long(place->command, word + 2) :
				find_short(place->command, word + 1);
}

static void enter(struct place *place, const char *word)
{
	struct tacho_error err;
	const struct command *named = commands_find(place->choices, word, &err);

	place->choices = named ? named->subcommands : NULL;
	if (!named || place->in_help)
		return;
	place->command = named;
	place->parser = named->run ? named : place->parser;
	place->in_help = text_equal(named->name, "help");
	if (place->in_help)
		place->choices = commands;
}

static void offer_options(const struct command *command, const struct offers *offers)
{
	char word[64];

	offers_begin(offers, "words");
	offers_add(offers, "--help", command ? "list the options" : "list the commands");
	if (!command) {
		offers_add(offers, "--version", "print the version");
		return;
	}
	if (command->runs_command && !command->subcommands)
		offers_add(offers, "--", "the command to run follows");
	for_each_option(group, spec, command->groups) {
		if (!spec->help)
			continue;
		snprintf(word, sizeof(word), "--%s", spec->name);
		offers_add(offers, word, spec->help);
		snprintf(word, sizeof(word), "-%c", spec->letter);
		if (spec->letter)
			offers_add(offers, word, spec->help);
	}
}

/* The words that follow the options of a command that runs none. False if it takes none. */
static bool offer_operands(const struct command *command, const struct offers *offers)
{
	static const struct {
		const char *command;
		const char *words[8]; /* none for files */
	} operands[] = {
		{ "completion", { "bash", "fish", "zsh" } },
		{ "diff" },
		{ "list", { "hardware", "metrics", "pmu", "portable", "software", "tracepoint" } },
		{ "tables install" },
		{ "tables pack" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(operands); i++) {
		if (!text_equal(command->name, operands[i].command))
			continue;
		offers_begin(offers, operands[i].words[0] ? "words" : "files");
		for (const char *const *word = operands[i].words; *word; word++)
			offers_add(offers, *word, NULL);
		return true;
	}
	return false;
}

static void offer(const struct place *place, struct offers offers)
{
	struct wanting wanting = find_wanting(place, offers.word);

	if (wanting.argument) {
		offers.typed = wanting.argument;
		values_offer(place->parser, wanting.group, wanting.spec, offers);
	} else if (place->choices && !is_option(place, offers.word)) {
		offers_begin(&offers, "words");
		for (const struct command *const *each = place->choices; *each; each++)
			offers_add(&offers, command_word(*each), (*each)->summary);
	} else if (is_option(place, offers.word) ||
		   (place->command && !offer_operands(place->command, &offers))) {
		offer_options(place->command, &offers);
	}
}

/* With nothing typed and no "--", the options are a better guess than every program there is. */
static bool starts_workload(const struct place *place, const char *word)
{
	return place->command && place->command->runs_command && !place->choices &&
	       !place->command->subcommands && !is_option(place, word) &&
	       (*word || place->past_options);
}

void complete_line(char *const *words, FILE *out)
{
	struct place place = { .choices = commands };
	struct wanting pending = { 0 };

	for (size_t i = 0; words[i]; i++) {
		struct offers offers = { out, words[i], words[i] };

		if (pending.spec) {
			if (!words[i + 1])
				values_offer(place.parser, pending.group, pending.spec, offers);
			pending.spec = NULL;
		} else if (starts_workload(&place, words[i])) {
			fprintf(out, "command\t%zu\n", i + 1);
			return;
		} else if (!words[i + 1]) {
			offer(&place, offers);
		} else if (is_option(&place, words[i])) {
			pending = find_wanting(&place, words[i]);
			if (pending.argument ||
			    (pending.spec && option_argument_is_optional(pending.spec)))
				pending.spec = NULL;
			place.past_options = text_equal(words[i], "--");
		} else if (place.choices) {
			enter(&place, words[i]);
		}
	}
}
