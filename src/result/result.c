#include "result/result.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>

#include "base/intern.h"
#include "base/text.h"
#include "result/compare.h"

struct result {
	struct row top;
	struct arena arena;
	struct intern keys;
	struct VEC_OF(struct table *) tables;
	bool out_of_memory;
};

static void *checked(struct result *result, void *allocated)
{
	result->out_of_memory |= !allocated;
	return allocated;
}

struct result *result_new(const char *command)
{
	struct result *result = calloc(1, sizeof(*result));

	if (!result)
		return NULL;
	result->top.owner = result;
	row_set_integer(&result->top, "schema", RESULT_SCHEMA);
	row_set_text(&result->top, "command", command);
	row_child(&result->top, "machine");
	result_table(result, "notes");
	result_table(result, "findings");
	return result;
}

void result_free(struct result *result)
{
	if (!result)
		return;
	vec_for_each(table, &result->tables)
		vec_free(&(*table)->rows);
	vec_free(&result->tables);
	intern_free(&result->keys);
	arena_free(&result->arena);
	free(result);
}

int result_status(const struct result *result)
{
	return !result || result->out_of_memory ? -ENOMEM : 0;
}

struct row *result_top(const struct result *result)
{
	return result ? (struct row *)&result->top : NULL;
}

const char *result_printf(struct result *result, const char *format, ...)
{
	va_list args;

	if (!result)
		return "";
	va_start(args, format);

	const char *text = checked(result, arena_vprintf(&result->arena, format, args));

	va_end(args);
	return text ? text : "";
}

/* Gives @key the type and contents of @contents. */
static void set_field(struct row *row, const char *key, struct field contents)
{
	if (!row)
		return;

	struct result *result = row->owner;
	struct field **link = &row->fields;

	contents.key = checked(result, (void *)intern_string(&result->keys, key));
	while (*link && (*link)->key != contents.key)
		link = &(*link)->next;
	if (!*link && contents.key)
		*link = checked(result, arena_alloc(&result->arena, sizeof(**link)));
	if (*link) {
		contents.next = (*link)->next;
		**link = contents;
	}
}

static struct row *new_row(struct result *result)
{
	struct row *row = checked(result, arena_alloc(&result->arena, sizeof(*row)));

	if (row)
		row->owner = result;
	return row;
}

struct table *row_table(struct row *row, const char *key)
{
	struct table *table = (struct table *)row_find_table(row, key);

	if (table || !row)
		return table;

	struct result *result = row->owner;

	table = arena_alloc(&result->arena, sizeof(*table));
	if (!table || vec_push(&result->tables, table) < 0)
		return checked(result, NULL);
	table->owner = result;
	set_field(row, key, (struct field){ .type = FIELD_TABLE, .table = table });
	return table;
}

struct row *row_child(struct row *row, const char *key)
{
	struct row *child = (struct row *)row_find_child(row, key);

	if (child || !row)
		return child;
	child = new_row(row->owner);
	if (child)
		set_field(row, key, (struct field){ .type = FIELD_ROW, .row = child });
	return child;
}

struct row *table_add_row(struct table *table)
{
	struct row *row = table ? new_row(table->owner) : NULL;

	if (row && vec_push(&table->rows, row) < 0)
		return checked(table->owner, NULL);
	return row;
}

void row_set_null(struct row *row, const char *key)
{
	set_field(row, key, (struct field){ .type = FIELD_NULL });
}

void row_set_flag(struct row *row, const char *key, bool flag)
{
	set_field(row, key, (struct field){ .type = FIELD_FLAG, .flag = flag });
}

void row_set_integer(struct row *row, const char *key, int64_t integer)
{
	set_field(row, key, (struct field){ .type = FIELD_INTEGER, .integer = integer });
}

void row_set_count(struct row *row, const char *key, uint64_t count)
{
	set_field(row, key, (struct field){ .type = FIELD_COUNT, .count = count });
}

void row_set_real(struct row *row, const char *key, double real)
{
	set_field(row, key,
		  (struct field){ .type = isfinite(real) ? FIELD_REAL : FIELD_NULL, .real = real });
}

void row_set_text(struct row *row, const char *key, const char *text)
{
	if (row && text)
		text = checked(row->owner, arena_string(&row->owner->arena, text));
	set_field(row, key, (struct field){ .type = text ? FIELD_TEXT : FIELD_NULL, .text = text });
}

void row_set_address(struct row *row, const char *key, uint64_t address)
{
	char text[sizeof("0x") + 16];

	snprintf(text, sizeof(text), "0x%" PRIx64, address);
	row_set_text(row, key, text);
}

void row_copy(struct row *to, const struct row *from)
{
	for (const struct field *field = from ? from->fields : NULL; field; field = field->next) {
		if (field->type == FIELD_TEXT) {
			row_set_text(to, field->key, field->text);
		} else if (field->type == FIELD_ROW) {
			row_copy(row_child(to, field->key), field->row);
		} else if (field->type == FIELD_TABLE) {
			struct table *table = row_table(to, field->key);

			vec_for_each(row, &field->table->rows)
				row_copy(table_add_row(table), *row);
		} else {
			set_field(to, field->key, *field);
		}
	}
}

struct ranked_row {
	struct row *row;
	double number;
	size_t place;
};

static int compare_ranked(const void *left, const void *right)
{
	const struct ranked_row *a = left, *b = right;
	int order = compare_numbers(b->number, a->number);

	return order ? order : compare_numbers(a->place, b->place);
}

void table_sort_descending(struct table *table, size_t first, const char *key)
{
	auto_vec struct VEC_OF(struct ranked_row) ranked = { 0 };

	if (first >= table_length(table) ||
	    !checked(table->owner, vec_extend(&ranked, table->rows.len - first)))
		return;
	for (size_t i = 0; i < ranked.len; i++) {
		struct row *row = table->rows.at[first + i];
		double number = row_number(row, key);

		ranked.at[i] = (struct ranked_row){ row, isnan(number) ? -INFINITY : number, i };
	}
	vec_sort(&ranked, compare_ranked);
	for (size_t i = 0; i < ranked.len; i++)
		table->rows.at[first + i] = ranked.at[i].row;
}

const struct field *row_field(const struct row *row, const char *key)
{
	const struct field *field = row ? row->fields : NULL;

	while (field && !text_equal(field->key, key))
		field = field->next;
	return field;
}

static const struct field *field_of_type(const struct row *row, const char *key,
					 enum field_type type)
{
	static const struct field absent;
	const struct field *field = row_field(row, key);

	return field && field->type == type ? field : &absent;
}

const char *row_text(const struct row *row, const char *key)
{
	return field_of_type(row, key, FIELD_TEXT)->text;
}

bool row_flag(const struct row *row, const char *key)
{
	return field_of_type(row, key, FIELD_FLAG)->flag;
}

const struct row *row_find_child(const struct row *row, const char *key)
{
	return field_of_type(row, key, FIELD_ROW)->row;
}

const struct table *row_find_table(const struct row *row, const char *key)
{
	return field_of_type(row, key, FIELD_TABLE)->table;
}

double row_number(const struct row *row, const char *key)
{
	const struct field *field = row_field(row, key);

	switch (field ? field->type : FIELD_NULL) {
	case FIELD_INTEGER:
		return (double)field->integer;
	case FIELD_COUNT:
		return (double)field->count;
	case FIELD_REAL:
		return field->real;
	default:
		return NAN;
	}
}

const struct row *table_find_row(const struct table *table, const char *key, const char *text)
{
	for (size_t i = 0; i < table_length(table); i++)
		if (row_text_is(table->rows.at[i], key, text))
			return table->rows.at[i];
	return NULL;
}
