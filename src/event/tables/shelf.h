/* The records of one source, by name. A file is read when a part that it holds is asked for. */
#pragma once

#include <json.h>

#include "base/map.h"
#include "event/tables/sources.h"

/* An event or a metric, as its file has it. Fields are read, and found broken, only on use. */
struct record {
	const char *name;
	struct json_object *json;
	const struct record *base; /* has the fields that it lacks; or NULL */
	struct shelf *shelf;
	const struct table_file *file;
	const char *role; /* the type of core that it is for; NULL for any */
	bool is_metric;
	bool replaced;	       /* by a later record, of which it is the base */
	struct record *next;   /* with the same hash */
	struct metric *metric; /* made on first use */
};

struct records VEC_OF(struct record *);

/* Set @source and @arena; the rest starts as zeroes. */
struct shelf {
	const struct table_source *source;
	struct arena *arena;
	unsigned int parts_read;
	struct records events; /* in the files' order */
	struct records metrics;
	struct map by_name;
	struct map standard;
	struct json_object *latencies;
	struct VEC_OF(struct json_object *) documents;
};

/* Reads the files of @parts, unless it has. */
int shelf_read(struct shelf *shelf, unsigned int parts, struct tacho_error *err);
void shelf_free(struct shelf *shelf);

/* Among what has been read, in any letter case. A NULL @role takes any. */
struct record *shelf_find(const struct shelf *shelf, const char *name, bool is_metric,
			  const char *role);

/* The mean cycles that the event @name takes to retire, as Intel measured it; or NAN. */
double shelf_latency(const struct shelf *shelf, const char *name);

/* Each gives NULL or 0 for a field that is missing. A text is never empty. */
struct json_object *record_field(const struct record *record, const char *key);
const char *record_text(const struct record *record, const char *key);
int record_number(const struct record *record, const char *key, uint64_t *number,
		  struct tacho_error *err);

/* A failure names @path and the line. The caller releases @json. */
int json_parse_table(const char *path, const char *text, struct json_object **json,
		     struct tacho_error *err);

/* The text under @key of any JSON object; or NULL. */
const char *json_text(const struct json_object *object, const char *key);

/* The length of @array, or 0 if it is none. */
size_t json_length(const struct json_object *array);

#define json_for_each(item, array)                                                                 \
	for (size_t item##_at = 0; item##_at < json_length(array); item##_at++)                    \
		for (struct json_object * (item) = json_object_array_get_idx(array, item##_at);    \
		     (item); (item) = NULL)

/* Puts the file, the record and the field before the message in @err, and gives -EBADMSG. */
int record_blame(const struct record *record, const char *key, struct tacho_error *err);
