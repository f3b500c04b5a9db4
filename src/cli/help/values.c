#include "cli/help/values.h"

#include <ctype.h>
#include <sys/stat.h>

#include "analysis/counts/catalogue.h"
#include "base/intern.h"
#include "base/text.h"
#include "event/tables/metric.h"
#include "host/cgroup.h"
#include "host/files.h"
#include "host/task.h"

#define WORD_SIZE 256

static void offer_number(const struct offers *offers, int number, const char *description)
{
	char word[16];

	snprintf(word, sizeof(word), "%d", number);
	offers_add(offers, word, description);
}

static void offer_task(const struct offers *offers, struct task_id id)
{
	struct task_stat stat;

	if (id.pid != getpid() && task_read_stat(id, &stat) == 0)
		offer_number(offers, id.tid ?: id.pid, stat.name);
}

static void offer_processes(const struct offers *offers)
{
	auto_vec struct ids pids = { 0 };

	host_list_ids(&pids, HOST_TASKS, ".");
	vec_for_each(pid, &pids)
		offer_task(offers, (struct task_id){ *pid });
}

static void offer_threads(const struct offers *offers)
{
	auto_vec struct ids pids = { 0 };

	host_list_ids(&pids, HOST_TASKS, ".");
	vec_for_each(pid, &pids) {
		auto_vec struct ids tids = { 0 };

		host_list_ids(&tids, HOST_TASKS, "%d/task", *pid);
		vec_for_each(tid, &tids)
			offer_task(offers, (struct task_id){ *pid, *tid });
	}
}

static void offer_cpus(const struct offers *offers)
{
	auto_vec struct ids cpus = { 0 };

	host_read_ids(&cpus, HOST_SYS, "devices/system/cpu/online");
	vec_for_each(cpu, &cpus)
		offer_number(offers, *cpu, NULL);
}

/* The children of the cgroup that is typed so far. */
static void offer_cgroups(const struct offers *offers)
{
	int length = (int)(text_basename(offers->typed) - offers->typed);
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "%.*s.", length, offers->typed);

	auto_close int fd = cgroup_open(path, NULL);
	DIR *directory = fd < 0 ? NULL : fdopendir(fd);

	if (!directory)
		return;
	take_fd(&fd);
	for (const struct dirent *entry; (entry = readdir(directory));) {
		snprintf(path, sizeof(path), "%.*s%s", length, offers->typed, entry->d_name);
		if (entry->d_type == DT_DIR && entry->d_name[0] != '.')
			offers_add(offers, path, NULL);
	}
	closedir(directory);
}

/* Tracepoints, which are many, come once a letter is typed. */
static void offer_events(const struct offers *offers)
{
	auto_event_list struct event_list list = { 0 };
	auto_result struct result *result = result_new("list");
	char pattern[WORD_SIZE];

	snprintf(pattern, sizeof(pattern), "%s*", offers->typed);
	if (!result)
		return;
	catalogue_report(&list, (char *[]){ *offers->typed ? pattern : NULL, NULL }, result, NULL);

	const struct table *names = result_find_table(result, "event_names");
	const struct row *row;

	for (size_t i = 0; (row = table_row(names, i)); i++) {
		const struct field *supported = row_field(row, "supported");

		if (!supported || supported->type != FIELD_FLAG || supported->flag)
			offers_add_any_case(offers, row_text(row, "event") ?: "",
					    row_text(row, "description"));
	}
}

static void offer_once(const struct offers *offers, struct intern *seen, const char *name,
		       const char *description)
{
	if (intern_find(seen, name, strlen(name)) < 0 &&
	    intern_bytes(seen, name, strlen(name)) >= 0)
		offers_add_any_case(offers, name, description);
}

static void offer_from_tables(const struct offers *offers, bool only_nodes)
{
	auto_call(intern_free) struct intern seen = { 0 };
	auto_vec struct metric_list metrics = { 0 };
	auto_tables struct tables *tables = NULL;
	struct tacho_error err;

	if (tables_open(&(struct tables_options){ 0 }, &tables, &err) < 0 ||
	    tables_all_metrics(tables, &metrics, &err) < 0)
		return;
	vec_for_each(each, &metrics) {
		const struct metric *metric = *each;
		auto_free char *groups = only_nodes ? NULL : strdup(metric->groups);
		char *rest = groups;

		if (metric->level || !only_nodes)
			offer_once(offers, &seen, metric->name, metric->description);
		for (const char *group; rest && (group = strtok_r(rest, ";", &rest));)
			offer_once(offers, &seen, group, "a group of metrics");
	}
}

static void offer_metrics(const struct offers *offers)
{
	offer_from_tables(offers, false);
}

static void offer_nodes(const struct offers *offers)
{
	offer_from_tables(offers, true);
}

static bool accepts(const struct command *command, const struct option_group *group,
		    const struct option_spec *spec, const char *word)
{
	auto_free char *arguments = calloc(1, command->arguments_size);
	struct tacho_error err;

	if (!arguments)
		return false;

	int status = spec->set(arguments + group->offset + spec->offset, word, &err);

	options_free(command->groups, arguments);
	return status == 0;
}

static void offer_choices(const struct command *command, const struct option_group *group,
			  const struct option_spec *spec, const struct offers *offers)
{
	auto_call(intern_free) struct intern seen = { 0 };
	auto_free char *words = NULL;

	/* An option that takes this takes any text. */
	if (accepts(command, group, spec, "?") ||
	    asprintf(&words, "%s %s", spec->argument, spec->help ?: "") < 0)
		return;

	char *rest = words;

	for (const char *word; (word = strtok_r(rest, " ,;:()|", &rest));)
		if (islower((unsigned char)word[0]) && accepts(command, group, spec, word))
			offer_once(offers, &seen, word, NULL);
}

/* Whether the argument is called @name, in the singular or plural, or is a list of such. */
static bool is_called(const struct option_spec *spec, const char *name)
{
	const char *rest = text_after(spec->argument, name);

	return rest && (!*rest || *rest == ',' || text_equal(rest, "S"));
}

void values_offer(const struct command *command, const struct option_group *group,
		  const struct option_spec *spec, struct offers offers)
{
	static const struct {
		const char *name;
		void (*offer)(const struct offers *offers);
	} kinds[] = {
		{ "PID", offer_processes },  { "TID", offer_threads },	{ "CPU", offer_cpus },
		{ "CGROUP", offer_cgroups }, { "EVENT", offer_events }, { "METRIC", offer_metrics },
		{ "NODE", offer_nodes },
	};
	bool directory = is_called(spec, "DIR") || is_called(spec, "DIRECTORY");

	if (directory || is_called(spec, "FILE") || strstr(spec->argument, ".json")) {
		offers_begin(&offers, directory ? "directories" : "files");
		return;
	}

	/* Past the earlier items of a list, and the marks that may open an item. */
	const char *comma = strrchr(offers.typed, ',');

	offers.typed = comma ? comma + 1 : offers.typed;
	offers.typed += strspn(offers.typed, "{!+-");
	offers_begin(&offers, "words");
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		if (is_called(spec, kinds[i].name)) {
			kinds[i].offer(&offers);
			return;
		}
	}
	offer_choices(command, group, spec, &offers);
}
