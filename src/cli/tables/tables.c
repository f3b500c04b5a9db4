#include "base/error.h"
#include "base/nearest.h"
#include "cli/command.h"
#include "cli/input.h"
#include "cli/table_options.h"
#include "cli/tables/transfer.h"
#include "event/tables/cpu_id.h"
#include "event/tables/inventory.h"
#include "host/machine.h"

#define AT(member) offsetof(struct arguments, member)
#define USUAL_PACK "tacho-tables.tar.gz"

struct arguments {
	struct tables_options tables;
	bool all;
	struct option_texts mirrors;
	struct output_options output;
};

static const struct option_spec all_options[] = {
	{ "all", 'a', NULL, option_flag, AT(all), "the tables of every CPU" },
	{ NULL },
};

static const struct option_spec mirror_options[] = {
	{ "mirror", 0, "URL", option_texts, AT(mirrors),
	  "fetch from a copy of Intel's perfmon, or from an archive of tables; may be repeated" },
	{ NULL },
};

static const struct option_group groups[] = {
	{ "Which tables", table_source_option_specs, AT(tables) },
	{ "Which tables", all_options, 0 },
	{ "Which tables", mirror_options, 0 },
	{ "Output", output_option_specs, AT(output) },
	{ NULL },
};

/* Those of them that each action takes, for its help. */
static const struct option_group show_groups[] = {
	{ "Which tables", table_source_option_specs, AT(tables) },
	{ "Output", output_option_specs, AT(output) },
	{ NULL },
};

static const struct option_group fetch_groups[] = {
	{ "Which tables", table_cpu_option_specs, AT(tables) },
	{ "Which tables", all_options, 0 },
	{ "Which tables", mirror_options, 0 },
	{ NULL },
};

static const struct option_group pack_groups[] = {
	{ "Which tables", table_cpu_option_specs, AT(tables) },
	{ "Which tables", all_options, 0 },
	{ NULL },
};

static int show(const struct arguments *arguments)
{
	auto_result struct result *result = result_new("tables");
	auto_tables struct tables *tables = NULL;
	struct tacho_error err;
	int status =
		result ? tables_open(&arguments->tables, &tables, &err) : error_no_memory(&err);

	if (status < 0 || tables_inventory(tables, result, &err) < 0)
		return status == -EINVAL ? fail_usage(&err) : fail(&err);
	if (!arguments->tables.cpu_id)
		machine_describe(result);
	return input_show_result(result, &arguments->output, NULL);
}

/* A pack is installed whole, unless a CPU is named. */
static int choose_cpu(const struct arguments *arguments, const char *verb, char id[CPU_ID_SIZE],
		      struct tacho_error *err)
{
	const char *given = arguments->tables.cpu_id;

	if (given)
		return cpu_id_normalise(given, id, err);
	if (arguments->all || text_equal(verb, "install")) {
		text_copy(id, CPU_ID_SIZE, TRANSFER_ALL_CPUS);
		return 0;
	}
	if (cpu_id_normalise(sources_cpu_override() ?: machine_cpu().id, id, NULL) == 0)
		return 0;
	return error_set(err, EINVAL, "this machine does not tell its CPU: give --cpu-id or --all");
}

static int transfer(const struct arguments *arguments, const char *verb, char **files)
{
	auto_vec struct option_texts line = { 0 };
	struct tacho_error err;
	char id[CPU_ID_SIZE];

	if (choose_cpu(arguments, verb, id, &err) < 0)
		return fail_usage(&err);

	int status = vec_push(&line, TRANSFER_PROGRAM);

	status = status ?: vec_push(&line, verb);
	status = status ?: vec_push(&line, id);
	vec_for_each(mirror, &arguments->mirrors)
		status = status ?: vec_push(&line, *mirror);
	for (char **word = files; *word; word++)
		status = status ?: vec_push(&line, *word);
	if (text_equal(verb, "pack") && !files[0])
		status = status ?: vec_push(&line, arguments->output.path ?: USUAL_PACK);
	if (status == 0 && vec_push(&line, NULL) == 0)
		return transfer_hand_over((int)line.len - 1, (char **)line.at);
	error_describe(&err, ENOMEM, "out of memory");
	return fail(&err);
}

/* What is wrong with the options taken together, or NULL. */
static const char *find_conflict(const struct arguments *a, const char *verb, char **files)
{
	bool shows = text_equal(verb, "show"), fetches = text_equal(verb, "fetch");
	bool packs = text_equal(verb, "pack"), installs = text_equal(verb, "install");

	if (a->all && (a->tables.cpu_id || shows))
		return "--all goes with fetch, pack or install, and not with --cpu-id";
	if (a->mirrors.len && !fetches)
		return "--mirror goes with fetch";
	vec_for_each(mirror, &a->mirrors)
		if (!strstr(*mirror, "://"))
			return "a mirror is a URL; 'tacho tables install' takes a file or "
			       "directory";
	if (a->tables.directory && !shows)
		return "--tables goes with show; 'tacho tables install DIR' copies a tree to the "
		       "cache";
	if ((a->output.format && !shows) || (a->output.path && !shows && !packs))
		return "--format goes with show, and -o with show or pack";
	if (files[0] && (shows || fetches))
		return "show and fetch take no other words; name a CPU with --cpu-id";
	if (packs && files[0] && (files[1] || a->output.path))
		return "pack writes one file";
	return installs && !files[0] ? "install needs a pack, an archive or a directory" : NULL;
}

static int run(void *parsed, char **words)
{
	static const char *const verbs[] = { "show", "fetch", "pack", "install" };
	const char *verb = words[0] ?: "show";
	char **files = words[0] ? words + 1 : words;
	struct nearest nearest = { .typed = verb };
	struct tacho_error err;

	for (size_t i = 0; i < ARRAY_SIZE(verbs); i++) {
		nearest_offer(&nearest, verbs[i]);
		if (!text_equal(verb, verbs[i]))
			continue;

		const char *conflict = find_conflict(parsed, verb, files);

		if (conflict)
			return fail_conflict(conflict);
		return i == 0 ? show(parsed) : transfer(parsed, verb, files);
	}
	error_describe(&err, EINVAL, "unknown action '%s'", verb);
	nearest_remedy(&nearest, "", "the actions are show, fetch, pack and install", &err);
	return fail_usage(&err);
}

static const struct command *const actions[] = {
	&(const struct command){
		.name = "tables show",
		.summary = "which tables are here, and are they sound? The default",
		.usage = "[OPTIONS]",
		.examples = "tacho tables show --cpu-id GenuineIntel-6-97",
		.groups = show_groups,
	},
	&(const struct command){
		.name = "tables fetch",
		.summary = "downloads the vendors' tables into the cache",
		.usage = "[--cpu-id ID | --all] [--mirror URL]",
		.examples = "tacho tables fetch\n"
			    "tacho tables fetch --cpu-id GenuineIntel-6-8F",
		.groups = fetch_groups,
	},
	&(const struct command){
		.name = "tables pack",
		.summary = "writes the cache's tables to one file, for a machine without a network",
		.usage = "[--cpu-id ID | --all] [FILE]",
		.examples = "tacho tables pack --cpu-id GenuineIntel-6-8F",
		.groups = pack_groups,
	},
	&(const struct command){
		.name = "tables install",
		.summary = "copies tables from a pack, an archive or a directory into the cache",
		.usage = "[--cpu-id ID] FILE | DIR",
		.examples = "tacho tables install " USUAL_PACK,
		.groups = pack_groups,
	},
	NULL,
};

const struct command tables_command = {
	.name = "tables",
	.summary = "which of the vendors' events and metrics are here, and how do I get more?",
	.usage = "[show] [--cpu-id ID] [--tables DIR]\n"
		 "fetch [--cpu-id ID | --all] [--mirror URL]\n"
		 "pack [--cpu-id ID | --all] [FILE]\n"
		 "install [--cpu-id ID] FILE | DIR",
	.examples = "tacho tables fetch\n"
		    "tacho tables fetch --cpu-id GenuineIntel-6-8F      # on a laptop\n"
		    "tacho tables pack --cpu-id GenuineIntel-6-8F\n"
		    "tacho tables install " USUAL_PACK "           # on the server",
	.groups = groups,
	.subcommands = actions,
	.arguments_size = sizeof(struct arguments),
	.run = run,
};
