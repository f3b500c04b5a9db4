#include "analysis/counts/catalogue.h"

#include <fnmatch.h>

#include "base/error.h"
#include "base/intern.h"
#include "event/names.h"
#include "event/open.h"
#include "host/kernel.h"
#include "host/machine.h"
#include "host/tracepoint.h"

#define TRACEPOINT "tracepoint"

struct catalogue {
	struct event_list *list;
	char *const *words;
	struct result *result;
	struct intern listed;
	bool lacks_pmu;
};

static bool word_matches(const char *word, const char *name,
			 const struct event_definition *definition)
{
	static const char *const kinds[][2] = {
		{ "sw", "software" },	    { "software", "software" }, { "hw", "hardware" },
		{ "hardware", "hardware" }, { "pmu", "pmu" },		{ "portable", "portable" },
		{ TRACEPOINT, TRACEPOINT }, { "metric", "metric" },	{ "metrics", "metric" },
	};
	const char *topic = definition->topic ?: "";

	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++)
		if (text_equal(word, kinds[i][0]))
			return text_equal(topic, kinds[i][1]);
	if (strpbrk(word, "*?["))
		return fnmatch(word, name, FNM_CASEFOLD) == 0;
	return strcasestr(name, word) || strcasestr(topic, word) ||
	       strcasestr(definition->description ?: "", word);
}

/* Only opening an event tells whether this CPU has it. Null where the kernel will not say. */
static void probe(struct catalogue *catalogue, const char *name, struct row *row)
{
	struct event_list *list = catalogue->list;
	size_t first = list->events.len;
	bool opened = false, denied = false;

	event_list_parse(list, name, NULL);
	for (size_t i = first; !opened && i < list->events.len; i++) {
		struct event *event = &list->events.at[i];
		bool lacks_pmu = event_needs_core_pmu(event) && !event->pmu;

		event->attr.disabled = 1;

		int fd = event_open(event, &(struct event_place){ 0, -1, -1 });

		opened = fd >= 0 || event->attr.type == EVENT_TYPE_TIME;
		denied |= !lacks_pmu && (fd == -EACCES || fd == -EPERM || fd == -ENOSYS);
		catalogue->lacks_pmu |= lacks_pmu && !opened;
		if (fd >= 0)
			kernel_close(fd);
	}
	if (opened || !denied)
		row_set_flag(row, "supported", opened);
}

static bool is_probed(const char *topic)
{
	return text_equal(topic, "software") || text_equal(topic, "hardware") ||
	       text_equal(topic, "cache") || text_equal(topic, "portable");
}

/* The units of a family have the same events, and are counted as one. */
static void spell(const struct event_definition *definition, char *name, size_t size)
{
	const char *pmu = definition->pmu;

	if (!pmu || !text_equal(definition->topic ?: "", "pmu"))
		text_copy(name, size, definition->name);
	else
		snprintf(name, size, "%.*s/%s/", (int)pmu_family_length(pmu), pmu,
			 definition->name);
}

static int add_definition(void *context, const struct event_definition *definition,
			  struct tacho_error *err)
{
	struct catalogue *catalogue = context;
	char name[256];

	spell(definition, name, sizeof(name));
	for (char *const *word = catalogue->words; *word; word++)
		if (!word_matches(*word, name, definition))
			return 0;
	if (intern_find(&catalogue->listed, name, strlen(name)) >= 0)
		return 0;
	if (intern_bytes(&catalogue->listed, name, strlen(name)) < 0)
		return error_no_memory(err);

	struct row *row = table_add_row(result_table(catalogue->result, "event_names"));

	row_set_text(row, "event", name);
	row_set_text(row, "topic", definition->topic);
	row_set_text(row, "description", definition->description);
	row_set_text(row, "pmu", definition->pmu);
	row_set_text(row, "terms", definition->terms);
	row_set_text(row, "unit", definition->unit);
	row_set_null(row, "supported");
	return 0;
}

static int add_tracepoints(struct catalogue *catalogue, struct tacho_error *err)
{
	auto_vec struct tracepoints all = { 0 };
	struct tacho_error why;
	bool asked = !table_length(result_find_table(catalogue->result, "event_names"));
	int status = tracepoints_find("*", "*", &catalogue->list->arena, &all, &why);

	if (status < 0 && asked)
		result_note(catalogue->result, "Tracepoints were not searched.", why.message,
			    why.remedy);
	status = 0;
	vec_for_each(tracepoint, &all)
		status =
			status ?:
				 add_definition(catalogue,
						&(struct event_definition){ .name = tracepoint->name,
									    .topic = TRACEPOINT },
						err);
	return status;
}

int catalogue_report(struct event_list *list, char *const *words, struct result *result,
		     struct tacho_error *err)
{
	struct catalogue catalogue = { list, words, result };
	struct table *names = result_table(result, "event_names");
	int status = names_list(list, &(struct event_visitor){ add_definition, &catalogue }, err);
	struct tacho_error why;

	for (size_t i = 0; status == 0 && i < table_length(names); i++) {
		struct row *row = names->rows.at[i];

		if (row_text(row, "event") && is_probed(row_text(row, "topic") ?: ""))
			probe(&catalogue, row_text(row, "event"), row);
	}
	if (status == 0 && words[0])
		status = add_tracepoints(&catalogue, err);
	intern_free(&catalogue.listed);
	if (catalogue.lacks_pmu) {
		machine_explain_no_pmu(&why);
		result_note(result, "No hardware event can be counted.", why.message, why.remedy);
	}
	return status;
}
