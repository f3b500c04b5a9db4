#include <json.h>

#include "base/error.h"
#include "base/figure.h"
#include "base/text.h"
#include "result/json.h"

/* Setting a key walks the row, so a row's width must be bounded. */
#define KEYS_LIMIT 1024

/* json-c takes 800 bytes for the two of "{}". */
#define ROWS_LIMIT (4 << 20)
#define VALUES_LIMIT (32 << 20)
#define DEPTH_LIMIT 32

DEFINE_RELEASE(struct json_object, json_object_put)
DEFINE_RELEASE(struct json_tokener, json_tokener_free)

static int read_row(struct json_object *object, struct row *row, struct tacho_error *err);

static int read_table(struct json_object *array, const char *key, struct table *table,
		      struct tacho_error *err)
{
	for (size_t i = 0; i < json_object_array_length(array); i++) {
		struct json_object *element = json_object_array_get_idx(array, i);

		if (!json_object_is_type(element, json_type_object))
			return error_set(err, EBADMSG, "row %zu of \"%s\" is not an object", i + 1,
					 key);

		int status = read_row(element, table_add_row(table), err);

		if (status < 0)
			return status;
	}
	return 0;
}

static int read_field(struct json_object *json, struct row *row, const char *key,
		      struct tacho_error *err)
{
	switch (json_object_get_type(json)) {
	case json_type_object:
		return read_row(json, row_child(row, key), err);
	case json_type_array:
		return read_table(json, key, row_table(row, key), err);
	case json_type_null:
		row_set_null(row, key);
		break;
	case json_type_boolean:
		row_set_flag(row, key, json_object_get_boolean(json));
		break;
	case json_type_double:
		row_set_real(row, key, json_object_get_double(json));
		break;
	case json_type_int:
		if (json_object_get_int64(json) < 0)
			row_set_integer(row, key, json_object_get_int64(json));
		else
			row_set_count(row, key, json_object_get_uint64(json));
		break;
	case json_type_string:
		row_set_text(row, key, json_object_get_string(json));
		break;
	}
	return 0;
}

static int read_row(struct json_object *object, struct row *row, struct tacho_error *err)
{
	struct json_object_iterator end = json_object_iter_end(object);

	if (json_object_object_length(object) > KEYS_LIMIT)
		return error_set(err, E2BIG, "an object has more than %d keys", KEYS_LIMIT);
	for (struct json_object_iterator at = json_object_iter_begin(object);
	     !json_object_iter_equal(&at, &end); json_object_iter_next(&at)) {
		int status = read_field(json_object_iter_peek_value(&at), row,
					json_object_iter_peek_name(&at), err);

		if (status < 0)
			return status;
	}
	return 0;
}

static int check_schema(struct json_object *top, struct tacho_error *err)
{
	struct json_object *schema = json_object_object_get(top, "schema");

	if (!json_object_is_type(schema, json_type_int) ||
	    !json_object_is_type(json_object_object_get(top, "command"), json_type_string))
		return error_set(err, EBADMSG,
				 "not a tacho result: it has no \"schema\" and \"command\"");
	if (json_object_get_int(schema) == RESULT_SCHEMA)
		return 0;

	int code =
		error_set(err, ENOTSUP, "the result has schema %d, and this tacho reads schema %d",
			  json_object_get_int(schema), RESULT_SCHEMA);

	error_remedy(err, "open it with the version of tacho that wrote it");
	return code;
}

/* These characters count inside strings too, where no real result has so many. */
int json_check_size(const char *text, struct tacho_error *err)
{
	size_t rows = 0, values = 0;

	for (const char *at = text; (at = strpbrk(at, "{[,")); at++) {
		rows += *at != ',';
		if (rows > ROWS_LIMIT || ++values > VALUES_LIMIT)
			return error_set(err, E2BIG, "it has more than %s rows or %s values",
					 figure_count(ROWS_LIMIT).text,
					 figure_count(VALUES_LIMIT).text);
	}
	return 0;
}

int result_parse_json(const char *text, struct result **result, struct tacho_error *err)
{
	auto_release(json_tokener_free) struct json_tokener *tokener =
		json_tokener_new_ex(DEPTH_LIMIT);
	auto_result struct result *parsed = result_new("");
	const char *after_mark = text_after(text, "\xef\xbb\xbf");

	if (!tokener || !parsed)
		return error_no_memory(err);
	if (after_mark)
		text = after_mark;
	if (json_check_size(text, err) < 0)
		return -E2BIG;

	auto_release(json_object_put) struct json_object *top =
		json_tokener_parse_ex(tokener, text, -1);
	enum json_tokener_error failure = json_tokener_get_error(tokener);
	size_t end = json_tokener_get_parse_end(tokener);

	if (failure == json_tokener_error_depth)
		return error_set(err, E2BIG, "it nests more than %d deep, at byte %zu", DEPTH_LIMIT,
				 end);
	if (failure != json_tokener_success)
		return error_set(err, EBADMSG, "bad JSON at byte %zu: %s", end,
				 json_tokener_error_desc(failure));
	if (end < strlen(text))
		return error_set(err, EBADMSG, "more text follows the result, at byte %zu", end);

	int status = check_schema(top, err);

	if (status == 0)
		status = read_row(top, result_top(parsed), err);
	if (status < 0)
		return status;
	if (result_status(parsed) < 0)
		return error_no_memory(err);
	*result = take_pointer(parsed);
	return 0;
}
