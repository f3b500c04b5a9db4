/* "tacho mem" sharing, misses, numa and record. */
#include "base/error.h"
#include "base/nearest.h"
#include "cli/command.h"
#include "cli/mem/session.h"
#include "cli/run.h"

#define SMALLEST_LINE 32

/* Text shows a few lines, and naming thousands would take most of the time. */
#define TEXT_LINES 10

static int option_line_size(void *field, const char *text, struct tacho_error *err)
{
	uint64_t *size = field;

	if (text_to_u64(text, size) < 0 || *size < SMALLEST_LINE ||
	    *size > MEMORY_LINE_SIZE_LIMIT || (*size & (*size - 1)))
		return error_set(err, EINVAL, "'%s' is not 32, 64, 128 or 256", text);
	return 0;
}

static int add_key(unsigned int *keys, const char *name, struct tacho_error *err)
{
	struct nearest nearest = { .typed = name };

	for (int key = 0; key < MISS_KEY_COUNT; key++) {
		if (strcasecmp(name, miss_key_names[key]) == 0) {
			*keys |= 1U << key;
			return 0;
		}
		nearest_offer(&nearest, miss_key_names[key]);
	}
	error_describe(err, EINVAL, "unknown key '%s'", name);
	nearest_remedy(&nearest, "", "the keys are instruction, function, binary, line and object",
		       err);
	return -EINVAL;
}

static int option_keys(void *field, const char *text, struct tacho_error *err)
{
	auto_free char *copy = strdup(text);
	int status = copy ? 0 : error_no_memory(err);

	for (char *rest = copy; status == 0 && rest;)
		status = add_key(field, strsep(&rest, ","), err);
	return status;
}

#define AT(member) offsetof(struct mem_arguments, member)

static const struct option_spec sharing_options[] = {
	{ "line-size", 0, "BYTES", option_line_size, AT(memory.line_size),
	  "in place of the machine's; 128 also finds the pairs of lines that Intel's CPUs fetch "
	  "together" },
	{ "rows", 0, "N", option_positive, AT(rows), "show up to N lines in text" },
	{ NULL },
};

static const struct option_spec misses_options[] = {
	{ "sort", 's', "KEYS", option_keys, AT(memory.miss_keys),
	  "any of instruction, function, binary, line and object; the default is line,object" },
	{ "latency", 0, "CYCLES", option_positive, AT(memory.latency),
	  "a load is long from this latency on (200)" },
	{ "rows", 0, "N", option_positive, AT(rows), "show up to N rows of each ranking in text" },
	{ NULL },
};

static const struct option_spec numa_options[] = {
	{ "top", 'n', "N", option_positive, AT(memory.processes), "the N worst processes (10)" },
	{ "rows", 0, "N", option_positive, AT(rows), "show up to N regions of each in text" },
	{ NULL },
};

static const struct option_spec file_options[] = {
	{ "output", 'o', "FILE", option_text, AT(recording),
	  "write the recording to FILE (perf.data); an earlier one becomes FILE.old" },
	{ "format", 0, "FORMAT", option_format, AT(output.format),
	  "of the summary on standard error: text (the default) or json" },
	{ NULL },
};

#define LIVE_GROUPS                                                                                \
	{ "What to measure", task_option_specs, AT(target) },                                      \
		{ "What to measure", cpu_option_specs, AT(target) },                               \
	{                                                                                          \
		"Samples", mem_source_option_specs, 0                                              \
	}

#define QUESTION_GROUPS(own_options)                                                               \
	(const struct option_group[])                                                              \
	{                                                                                          \
		LIVE_GROUPS, { "From a recording", input_option_specs, AT(playback) },             \
			{ "From a recording", symbol_option_specs, AT(playback) },                 \
			{ "Output", output_option_specs, AT(output) },                             \
			{ "Output", own_options, 0 }, { NULL },                                    \
	}

#define QUESTION_USAGE                                                                             \
	"[OPTIONS] -- COMMAND [ARGUMENTS]\n"                                                       \
	"[OPTIONS] -p PID | -a [--duration SECONDS]\n"                                             \
	"[OPTIONS] [-i FILE]"

static int ask(const char *command, enum memory_question question, struct mem_arguments *arguments,
	       char **words)
{
	bool live = run_names_target(&arguments->target, words) || arguments->target.duration_ns;

	arguments->memory.questions = question;
	if (live && arguments->playback.path)
		return fail_conflict("-i cannot be combined with something to measure");
	return live ? mem_run_live(command, arguments, words) :
		      mem_run_recorded(command, arguments);
}

static int run_sharing(void *parsed, char **words)
{
	struct mem_arguments *arguments = parsed;

	if (!arguments->output.format || arguments->output.format == &format_text)
		arguments->memory.lines = max_of(arguments->rows, (uint64_t)TEXT_LINES);
	return ask("mem sharing", MEMORY_SHARING, arguments, words);
}

static int run_misses(void *parsed, char **words)
{
	struct mem_arguments *arguments = parsed;

	if (!arguments->memory.miss_keys)
		arguments->memory.miss_keys = 1U << MISS_BY_LINE | 1U << MISS_BY_OBJECT;
	return ask("mem misses", MEMORY_MISSES, arguments, words);
}

static int run_numa(void *parsed, char **words)
{
	return ask("mem numa", MEMORY_NUMA, parsed, words);
}

/* Where the pages are can only be learnt now, so that much is analysed while it records. */
static int run_record(void *parsed, char **words)
{
	struct mem_arguments *arguments = parsed;

	arguments->memory = (struct memory_options){ .questions = MEMORY_NUMA, .brief = true };
	arguments->recording = arguments->recording ?: "perf.data";
	return mem_run_live("mem record", arguments, words);
}

const struct command mem_sharing_command = {
	.name = "mem sharing",
	.summary = "which cache lines do threads fight over, and for which fields?",
	.usage = QUESTION_USAGE,
	.examples = "tacho mem sharing -- ./program\n"
		    "tacho mem sharing -p 1234 --duration 5 --line-size 128",
	.groups = QUESTION_GROUPS(sharing_options),
	.arguments_size = sizeof(struct mem_arguments),
	.runs_command = true,
	.run = run_sharing,
};

const struct command mem_misses_command = {
	.name = "mem misses",
	.summary = "which code and data miss the caches and the TLB?",
	.usage = QUESTION_USAGE,
	.examples = "tacho mem misses -- ./program\n"
		    "tacho mem misses -i perf.data --sort function --latency 500",
	.groups = QUESTION_GROUPS(misses_options),
	.arguments_size = sizeof(struct mem_arguments),
	.runs_command = true,
	.run = run_misses,
};

const struct command mem_numa_command = {
	.name = "mem numa",
	.summary = "who reaches into another node's memory?",
	.usage = QUESTION_USAGE,
	.examples = "tacho mem numa -- ./program\n"
		    "tacho mem numa -a --duration 10 --top 3",
	.groups = QUESTION_GROUPS(numa_options),
	.arguments_size = sizeof(struct mem_arguments),
	.runs_command = true,
	.run = run_numa,
};

const struct command mem_record_command = {
	.name = "mem record",
	.summary = "samples data accesses into a file, for sharing, misses and numa",
	.usage = "[OPTIONS] -- COMMAND [ARGUMENTS]\n"
		 "[OPTIONS] -p PID | -a [--duration SECONDS]",
	.examples = "tacho mem record -o server.data -p 1234 --duration 10\n"
		    "tacho mem sharing -i server.data",
	.groups = (const struct option_group[]){ LIVE_GROUPS,
						 { "Output", file_options, 0 },
						 { NULL } },
	.arguments_size = sizeof(struct mem_arguments),
	.runs_command = true,
	.run = run_record,
};
