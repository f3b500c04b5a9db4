#include <json.h>

#include "base/text.h"
#include "result/json.h"

#define JSON_FLAGS (JSON_C_TO_STRING_SPACED | JSON_C_TO_STRING_NOSLASHESCAPE)

static struct json_object *json_of_row(const struct row *row);

static struct json_object *json_of_text(const char *text)
{
	static const char replacement[] = "\xef\xbf\xbd";
	auto_free char *valid = malloc(strlen(text) * strlen(replacement) + 1);
	char *end = valid;

	if (!valid)
		return NULL;
	while (*text) {
		const char *start = text;

		if (text_next_character(&text) == TEXT_NOT_UTF8)
			end = stpcpy(end, replacement);
		else
			end = mempcpy(end, start, (size_t)(text - start));
	}
	*end = '\0';
	return json_object_new_string(valid);
}

static struct json_object *json_of_real(double real)
{
	struct json_object *json = json_object_new_double(real);

	/* The default of 17 digits prints 0.1 as 0.10000000000000001. */
	if (json)
		json_object_set_serializer(json, json_object_double_to_json_string, "%.15g", NULL);
	return json;
}

static struct json_object *json_of_table(const struct table *table)
{
	struct json_object *array = json_object_new_array();

	for (size_t i = 0; array && i < table->rows.len; i++) {
		struct json_object *row = json_of_row(table->rows.at[i]);

		if (!row || json_object_array_add(array, row) < 0) {
			json_object_put(row);
			json_object_put(take_pointer(array));
		}
	}
	return array;
}

/* NULL is json-c's null, and otherwise means that memory ran out. */
static struct json_object *json_of_field(const struct field *field)
{
	switch (field->type) {
	case FIELD_FLAG:
		return json_object_new_boolean(field->flag);
	case FIELD_INTEGER:
		return json_object_new_int64(field->integer);
	case FIELD_COUNT:
		return json_object_new_uint64(field->count);
	case FIELD_REAL:
		return json_of_real(field->real);
	case FIELD_TEXT:
		return json_of_text(field->text);
	case FIELD_ROW:
		return json_of_row(field->row);
	case FIELD_TABLE:
		return json_of_table(field->table);
	default:
		return NULL;
	}
}

static struct json_object *json_of_row(const struct row *row)
{
	struct json_object *object = json_object_new_object();

	for (const struct field *field = row->fields; object && field; field = field->next) {
		struct json_object *member = json_of_field(field);

		if ((!member && field->type != FIELD_NULL) ||
		    json_object_object_add(object, field->key, member) < 0) {
			json_object_put(member);
			json_object_put(take_pointer(object));
		}
	}
	return object;
}

/* Prints and frees @json. */
static int print(FILE *out, const char *before, struct json_object *json)
{
	const char *text = json ? json_object_to_json_string_ext(json, JSON_FLAGS) : NULL;

	if (text)
		fprintf(out, "%s%s", before, text);
	json_object_put(json);
	return text ? 0 : -ENOMEM;
}

/* Converts a row at a time, since a json-c object takes many times a row's memory. */
static int print_top_field(FILE *out, const struct field *field)
{
	if (field->type == FIELD_NULL) {
		fputs(": null", out);
		return 0;
	}
	if (field->type != FIELD_TABLE)
		return print(out, ": ", json_of_field(field));

	fputs(": [", out);
	for (size_t i = 0; i < field->table->rows.len; i++)
		if (print(out, i ? ",\n    " : "\n    ", json_of_row(field->table->rows.at[i])) < 0)
			return -ENOMEM;
	fputs(field->table->rows.len ? "\n  ]" : "]", out);
	return 0;
}

int result_write_json(const struct result *result, FILE *out)
{
	const char *before = "{\n  ";

	for (const struct field *field = result_top(result)->fields; field; field = field->next) {
		if (print(out, before, json_of_text(field->key)) < 0 ||
		    print_top_field(out, field) < 0)
			return -ENOMEM;
		before = ",\n  ";
	}
	fputs("\n}\n", out);
	return 0;
}
