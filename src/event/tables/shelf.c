#include "event/tables/shelf.h"

#include <inttypes.h>
#include <math.h>
#include <strings.h>

#include "base/cleanup.h"
#include "base/error.h"
#include "base/text.h"
#include "event/model.h"
#include "event/tables/mapfile.h"
#include "result/json.h"

#define FETCH_AGAIN "'tacho tables fetch' or 'tacho tables install' replaces damaged tables"

DEFINE_RELEASE(struct json_tokener, json_tokener_free)

static const char *text_if_any(struct json_object *field)
{
	const char *text = json_object_get_string(field);

	return text && *text ? text : NULL;
}

const char *json_text(const struct json_object *object, const char *key)
{
	return text_if_any(json_object_object_get(object, key));
}

size_t json_length(const struct json_object *array)
{
	return json_object_is_type(array, json_type_array) ? json_object_array_length(array) : 0;
}

struct json_object *record_field(const struct record *record, const char *key)
{
	struct json_object *field = NULL;

	for (; record && !field; record = record->base)
		field = json_object_object_get(record->json, key);
	return field;
}

const char *record_text(const struct record *record, const char *key)
{
	return text_if_any(record_field(record, key));
}

int record_blame(const struct record *record, const char *key, struct tacho_error *err)
{
	const struct record *holder = record;

	while (holder->base && !json_object_object_get(holder->json, key))
		holder = holder->base;
	error_context(err, "%s: %s: field %s", holder->file->path, record->name, key);
	error_remedy(err, FETCH_AGAIN);
	if (err)
		err->code = EBADMSG;
	return -EBADMSG;
}

/* Of a list such as "0xB7, 0xBB" the first will do. */
int record_number(const struct record *record, const char *key, uint64_t *number,
		  struct tacho_error *err)
{
	const char *text = record_text(record, key) ?: "0";
	char first[32];

	text_copy(first, sizeof(first), text + strspn(text, " "));
	first[strcspn(first, ", ")] = '\0';
	if (first[0] && first[1] == 'X')
		first[1] = 'x';
	if (text_to_u64(first, number) == 0)
		return 0;
	error_describe(err, EBADMSG, "'%s' is not a number", text);
	return record_blame(record, key, err);
}

static uint64_t hash_name(const char *name)
{
	uint64_t hash = 0;

	/* Setting this bit makes a letter lower case. */
	for (; *name; name++)
		hash = (hash ^ (uint8_t)(*name | 0x20)) * 0x100000001b3;
	return hash;
}

static struct record *find_in(const struct map *map, const char *name, bool is_metric,
			      const char *role)
{
	for (struct record *r = map_pointer(map, hash_name(name)); r; r = r->next)
		if (r->is_metric == is_metric && strcasecmp(r->name, name) == 0 &&
		    (!role || !r->role || text_equal(role, r->role)))
			return r;
	return NULL;
}

struct record *shelf_find(const struct shelf *shelf, const char *name, bool is_metric,
			  const char *role)
{
	return find_in(&shelf->by_name, name, is_metric, role);
}

double shelf_latency(const struct shelf *shelf, const char *name)
{
	const struct record *event = shelf_find(shelf, name, false, NULL);
	struct json_object *mean =
		json_object_object_get(json_object_object_get(shelf->latencies, name), "MEAN");

	if (!mean && event)
		mean = record_field(event, "RetirementLatencyMean");
	return mean ? json_object_get_double(mean) : NAN;
}

static int index_record(struct map *map, struct record *record, struct tacho_error *err)
{
	struct map_entry *entry = map_put(map, hash_name(record->name));

	if (!entry)
		return error_no_memory(err);
	record->next = entry->pointer;
	entry->pointer = record;
	return 0;
}

static int inherit_standard(struct shelf *shelf, struct record *record, const char *name,
			    struct tacho_error *err)
{
	record->base = find_in(&shelf->standard, name, false, NULL) ?:
			       find_in(&shelf->standard, name, true, NULL);
	if (record->base)
		return 0;
	record->name = name;
	error_describe(err, EBADMSG, "the architecture's own files do not define it");
	return record_blame(record, "ArchStdEvent", err);
}

static int add_record(struct shelf *shelf, const struct table_file *file, struct json_object *json,
		      struct tacho_error *err)
{
	struct record *record = arena_alloc(shelf->arena, sizeof(*record));
	const char *standard = json_text(json, "ArchStdEvent");

	if (!record)
		return error_no_memory(err);
	*record = (struct record){ .json = json, .shelf = shelf, .file = file, .role = file->role };
	if (standard && inherit_standard(shelf, record, standard, err) < 0)
		return -EBADMSG;

	const char *event = record_text(record, "EventName"), *unit = record_text(record, "Unit");

	record->is_metric = !event;
	record->name = event ?: record_text(record, "MetricName");
	if (!record->name)
		return -ENODATA;
	if (unit && text_after(unit, "cpu_"))
		record->role = unit;
	if (file->part == PART_STANDARD)
		return index_record(&shelf->standard, record, err);

	struct record *earlier = shelf_find(shelf, record->name, record->is_metric, record->role);

	/* A built-in model is made of parts, and a later one adds to what an earlier one says. */
	if (earlier && shelf->source->format == FORMAT_BUILT_IN) {
		record->base = earlier;
		earlier->replaced = true;
	} else if (earlier) {
		return 0;
	}
	if (vec_push(record->is_metric ? &shelf->metrics : &shelf->events, record) < 0)
		return error_no_memory(err);
	return index_record(&shelf->by_name, record, err);
}

static int keep_document(struct shelf *shelf, struct json_object *json, struct tacho_error *err)
{
	if (json && vec_push(&shelf->documents, json) == 0)
		return 0;
	json_object_put(json);
	return error_no_memory(err);
}

/* The bits of @row if it is on the matrix's side @key; else 0. */
static uint64_t matrix_bits(const struct json_object *row, const char *key)
{
	const char *name = json_text(row, key);

	if (!name || strcasecmp(name, "null") == 0)
		return 0;
	return strtoull(json_text(row, "MATRIX_VALUE") ?: "", NULL, 16);
}

static int add_offcore_event(struct shelf *shelf, const struct table_file *file,
			     const struct json_object *request, const struct json_object *response,
			     uint64_t bits, struct tacho_error *err)
{
	struct json_object *json = json_object_new_object();
	const char *name = arena_printf(shelf->arena, "OFFCORE_RESPONSE.%s.%s",
					json_text(request, "MATRIX_REQUEST"),
					json_text(response, "MATRIX_RESPONSE"));
	const char *terms =
		arena_printf(shelf->arena, "event=0xb7,umask=1,offcore_rsp=%#" PRIx64, bits);

	if (keep_document(shelf, json, err) < 0 || !name || !terms)
		return error_no_memory(err);
	json_object_object_add(json, "EventName", json_object_new_string(name));
	json_object_object_add(json, "Terms", json_object_new_string(terms));
	json_object_object_add(json, "Counter", json_object_new_string("0,1,2,3"));
	json_object_object_add(json, "BriefDescription",
			       json_object_get(json_object_object_get(request, "DESCRIPTION")));
	return add_record(shelf, file, json, err);
}

/* An event for each request with each response, whose bits older files leave to be shifted. */
static int add_matrix(struct shelf *shelf, const struct table_file *file, struct json_object *rows,
		      struct tacho_error *err)
{
	enum {
		REQUEST_BITS = 16,
		ROWS_LIMIT = 256
	};
	int shift = 0, status = 0;

	if (json_length(rows) > ROWS_LIMIT)
		return error_set(err, EBADMSG, "%s: it has more than %d requests and responses",
				 file->path, ROWS_LIMIT);
	json_for_each(response, rows)
		if ((uint16_t)matrix_bits(response, "MATRIX_RESPONSE"))
			shift = REQUEST_BITS;
	json_for_each(request, rows) {
		json_for_each(response, rows) {
			uint64_t low = matrix_bits(request, "MATRIX_REQUEST");
			uint64_t high = matrix_bits(response, "MATRIX_RESPONSE") << shift;

			if (status == 0 && low && high)
				status = add_offcore_event(shelf, file, request, response,
							   low | high, err);
		}
	}
	return status;
}

static int add_document(struct shelf *shelf, const struct table_file *file,
			struct json_object *json, struct tacho_error *err)
{
	struct json_object *list =
		json_object_object_get(json, "Events") ?: json_object_object_get(json, "Metrics");
	struct json_object *rows = list ?: json;

	if (file->part == PART_LATENCY) {
		shelf->latencies = json_object_object_get(json, "Data");
		return 0;
	}
	if (!json_object_is_type(rows, json_type_array))
		return error_set(err, EBADMSG, "%s: field %s: expected a list", file->path,
				 file->part == PART_METRICS ? "Metrics" : "Events");
	if (json_length(rows) && json_text(json_object_array_get_idx(rows, 0), "MATRIX_VALUE"))
		return add_matrix(shelf, file, rows, err);
	for (size_t i = 0; i < json_length(rows); i++) {
		int status = add_record(shelf, file, json_object_array_get_idx(rows, i), err);

		if (status == -ENODATA)
			return error_set(err, EBADMSG, "%s: record %zu: field %s is missing",
					 file->path, i + 1,
					 file->part == PART_METRICS ? "MetricName" : "EventName");
		if (status < 0)
			return status;
	}
	return 0;
}

int json_parse_table(const char *path, const char *text, struct json_object **json,
		     struct tacho_error *err)
{
	auto_release(json_tokener_free) struct json_tokener *tokener = json_tokener_new();
	size_t line = 1;

	if (!tokener)
		return error_no_memory(err);
	if (json_check_size(text, err) < 0) {
		error_context(err, "%s", path);
		return -E2BIG;
	}
	*json = json_tokener_parse_ex(tokener, text, (int)strlen(text) + 1);
	if (*json)
		return 0;
	for (size_t i = 0; i < json_tokener_get_parse_end(tokener) && text[i]; i++)
		line += text[i] == '\n';
	return error_set(err, EBADMSG, "%s: line %zu: not valid JSON: %s", path, line,
			 json_tokener_error_desc(json_tokener_get_error(tokener)));
}

static int read_file(struct shelf *shelf, const struct table_file *file, struct tacho_error *err)
{
	bool built_in = shelf->source->format == FORMAT_BUILT_IN;
	struct json_object *json = NULL;
	auto_free char *text = NULL;
	int status = built_in ? 0 : table_text_read(file->path, &text, err);
	const char *contents = built_in ? model_file(file->path) : text;

	if (status == 0)
		status = json_parse_table(file->path, contents ?: "", &json, err);
	if (status == 0)
		status = keep_document(shelf, json, err) ?: add_document(shelf, file, json, err);
	if (status == -EBADMSG)
		error_remedy(err, FETCH_AGAIN);
	/* To callers that would mean a name that is merely unknown. */
	return status == -ENOENT ? -EIO : status;
}

int shelf_read(struct shelf *shelf, unsigned int parts, struct tacho_error *err)
{
	const unsigned int stages[] = { PART_STANDARD, parts };

	for (size_t i = 0; i < ARRAY_SIZE(stages); i++) {
		vec_for_each(file, &shelf->source->files) {
			bool wanted = file->part & stages[i] & ~shelf->parts_read;
			int status = wanted ? read_file(shelf, file, err) : 0;

			if (status < 0)
				return status;
		}
		shelf->parts_read |= stages[i];
	}
	return 0;
}

void shelf_free(struct shelf *shelf)
{
	vec_for_each(document, &shelf->documents)
		json_object_put(*document);
	vec_free(&shelf->documents);
	vec_free(&shelf->events);
	vec_free(&shelf->metrics);
	map_free(&shelf->by_name);
	map_free(&shelf->standard);
}
