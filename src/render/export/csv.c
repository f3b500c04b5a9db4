/*
 * A result as one rectangular CSV table (RFC 4180), so that any reader loads it whole. The first
 * column names the table that a row comes from; the others are all the tables' keys.
 */
#include "render/export/csv.h"

#include <inttypes.h>

#include "base/error.h"
#include "base/text.h"
#include "render/render.h"

struct csv {
	FILE *out;
	struct VEC_OF(const char *) keys;
};

typedef int row_visitor(struct csv *csv, const char *table, const struct row *row);

static bool is_nested(const struct field *field)
{
	return field->type == FIELD_ROW || field->type == FIELD_TABLE;
}

/* Nested rows follow the row that holds them, under their own key. */
static int visit_field(struct csv *csv, const struct field *field, row_visitor *visit)
{
	size_t count = field->type == FIELD_TABLE ? field->table->rows.len : 1;
	int status = 0;

	for (size_t i = 0; is_nested(field) && status == 0 && i < count; i++) {
		const struct row *row =
			field->type == FIELD_ROW ? field->row : field->table->rows.at[i];

		status = row->fields ? visit(csv, field->key, row) : 0;
		for (const struct field *inner = row->fields; status == 0 && inner;
		     inner = inner->next)
			status = visit_field(csv, inner, visit);
	}
	return status;
}

static bool is_context(const struct field *field)
{
	return field->type == FIELD_ROW || text_equal(field->key, "notes") ||
	       text_equal(field->key, "findings");
}

/* The command's own tables come first, and so do their columns. */
static int visit_result(struct csv *csv, const struct result *result, row_visitor *visit)
{
	int status = 0;

	for (int context = 0; context <= 1; context++)
		for (const struct field *field = result_top(result)->fields; status == 0 && field;
		     field = field->next)
			if (is_context(field) == context)
				status = visit_field(csv, field, visit);
	return status;
}

static int collect_keys(struct csv *csv, const char *table, const struct row *row)
{
	for (const struct field *field = row->fields; field; field = field->next) {
		bool known = is_nested(field);

		/* A result has one copy of each key. */
		vec_for_each(key, &csv->keys)
			known |= *key == field->key;
		if (!known && vec_push(&csv->keys, field->key) < 0)
			return -ENOMEM;
	}
	return 0;
}

void csv_write_text(FILE *out, const char *text, const char *separator)
{
	bool quoted = strpbrk(text, ",;\"\r\n\t") || strstr(text, separator);

	if (quoted)
		fputc('"', out);
	/* A spreadsheet would run it as a formula. */
	if (*text && strchr("=+-@\t\r", *text))
		fputc('\'', out);
	while (*text) {
		const char *start = text;
		uint32_t character = text_next_character(&text);

		if (character == '"')
			fputs("\"\"", out);
		else if (text_is_printable(character) || strchr("\r\n\t", *start))
			fwrite(start, 1, (size_t)(text - start), out);
		else
			for (; start < text; start++)
				fprintf(out, "\\x%02x", (unsigned char)*start);
	}
	if (quoted)
		fputc('"', out);
}

static void write_field(FILE *out, const struct field *field)
{
	switch (field ? field->type : FIELD_NULL) {
	case FIELD_FLAG:
		fputs(field->flag ? "true" : "false", out);
		break;
	case FIELD_INTEGER:
		fprintf(out, "%" PRId64, field->integer);
		break;
	case FIELD_COUNT:
		fprintf(out, "%" PRIu64, field->count);
		break;
	case FIELD_REAL:
		fprintf(out, "%.15g", field->real);
		break;
	case FIELD_TEXT:
		csv_write_text(out, field->text, ",");
		break;
	default:
		break;
	}
}

static int write_row(struct csv *csv, const char *table, const struct row *row)
{
	csv_write_text(csv->out, table, ",");
	vec_for_each(key, &csv->keys) {
		fputc(',', csv->out);
		write_field(csv->out, row_field(row, *key));
	}
	fputc('\n', csv->out);
	return 0;
}

static int render_csv(const struct result *result, const struct render_options *options, FILE *out,
		      struct tacho_error *err)
{
	struct csv csv = { .out = out };
	int status = visit_result(&csv, result, collect_keys);

	if (status == 0) {
		fputs("table", out);
		vec_for_each(key, &csv.keys) {
			fputc(',', out);
			csv_write_text(out, *key, ",");
		}
		fputc('\n', out);
		visit_result(&csv, result, write_row);
	}
	vec_free(&csv.keys);
	return status < 0 ? error_no_memory(err) : 0;
}

const struct format format_csv = { "csv", render_csv };
