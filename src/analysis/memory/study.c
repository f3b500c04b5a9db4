#include "analysis/memory/study.h"

void study_add_notes(const struct study *study, struct result *result)
{
	map_for_each(entry, &study->described)
		if (percent_of((double)entry->number, (double)study->source.accesses) >=
		    LEAST_FINDING_PERCENT)
			binary_add_notes((const struct binary *)(uintptr_t)entry->key, result);
}

void study_free(struct study *study)
{
	access_source_free(&study->source);
	nodes_free(&study->nodes);
	areas_free(&study->areas);
	data_names_free(&study->names);
	map_free(&study->described);
}

int study_sight(struct study *study, const struct access *access, struct sighting *sighting)
{
	*sighting = (struct sighting){ access->site, NULL, access->address, access->index,
				       access->fields & HAS_INDEX };
	if (!(access->fields & HAS_ADDRESS))
		return 0;
	sighting->area = areas_find(&study->areas, access);
	return sighting->area ? 0 : -ENOMEM;
}

uint64_t study_data_key(struct study *study, const struct sighting *sighting)
{
	const struct area *area = sighting->area;
	uint64_t global = area && area->binary ? data_global_start(&study->names, area->binary,
								   sighting->address - area->bias) :
						 0;

	return global ? hash_combine((uintptr_t)area->binary, global) : (uintptr_t)area;
}

bool study_find_global(struct study *study, const struct sighting *sighting,
		       struct data_object *object)
{
	const struct area *area = sighting->area;
	const struct insn *insn = sighting->site->call ?: sighting->site->insn;

	return area && data_find_global(&study->names, area->binary, sighting->address - area->bias,
					insn ? insn->address : 0, object);
}

bool study_find_object(struct study *study, const struct sighting *sighting,
		       struct data_object *object)
{
	if (study_find_global(study, sighting, object))
		return true;
	for (const struct access_site *site = sighting->site; site && site->insn;
	     site = site->callee) {
		struct data_use use = {
			site->module->binary, site->routine,
			site->insn,	      sighting->has_index ? &sighting->index : NULL,
			sighting->address,    site->call
		};

		if (data_find_typed(&study->names, &use, object))
			return true;
	}
	return false;
}

/* A thread's code is often inlined into the library's function that starts it. */
static bool is_inlined_into_library(const struct source_frame *own)
{
	const struct source_frame *outermost = own;

	while (outermost->caller)
		outermost = outermost->caller;
	return outermost != own && own->function && outermost->file &&
	       source_is_library(outermost->file);
}

struct code_place study_place(struct study *study, const struct access_site *site)
{
	struct code_place place = { .dso = site->module ? site->module->name : NULL };
	struct binary *binary = site->module ? site->module->binary : NULL;

	if (!binary)
		return place;

	struct function *function = binary_function(binary, site->place);
	const struct source_frame *frame = source_own_frame(binary_source(binary, site->place));
	struct map_entry *described = map_put(&study->described, (uintptr_t)binary);

	if (described)
		described->number = max_of(described->number, site->accesses);
	place.symbol = function ? function_name(binary, function) : NULL;
	if (frame && frame->line) {
		place.file = frame->file;
		place.line = frame->line;
		if (is_inlined_into_library(frame))
			place.symbol = frame->function;
	}
	return place;
}

void row_set_place(struct row *row, const struct code_place *place)
{
	row_set_text(row, "symbol", place->symbol);
	row_set_text(row, "dso", place->dso);
	row_set_text(row, "file", place->file);
	if (place->file)
		row_set_count(row, "line", place->line);
	else
		row_set_null(row, "line");
}

void row_set_node(struct row *row, const char *key, int node)
{
	if (node == NODE_UNKNOWN)
		row_set_null(row, key);
	else
		row_set_integer(row, key, node);
}

const char *place_in_words(struct result *result, const struct code_place *place)
{
	const char *name = place->symbol ?: place->dso ?: "unknown code";

	if (!place->file)
		return name;
	return result_printf(result, "%s (%s:%u)", name, text_basename(place->file), place->line);
}
