/*
 * The document that analyses fill and renderers read. It has the shape of its JSON form: a row is
 * an object, a table an array of rows, and the result's top row holds the tables. It knows nothing
 * of presentation.
 *
 * The result owns everything in it and copies every string. Running out of memory is remembered
 * and reported once, by result_status(); every function here accepts the NULL that an earlier one
 * gave, so analyses need no checks.
 */
#pragma once

#include <stdint.h>

#include "base/cleanup.h"
#include "base/macros.h"
#include "base/vec.h"
#include "result/value.h"

#define RESULT_SCHEMA 1

enum field_type {
	FIELD_NULL, /* not measured */
	FIELD_FLAG,
	FIELD_INTEGER,
	FIELD_COUNT, /* the full unsigned range */
	FIELD_REAL,
	FIELD_TEXT,
	FIELD_ROW,
	FIELD_TABLE,
};

struct field {
	struct field *next;
	const char *key;
	enum field_type type;
	union {
		bool flag;
		int64_t integer;
		uint64_t count;
		double real;
		const char *text;
		struct row *row;
		struct table *table;
	};
};

struct row {
	struct result *owner;
	struct field *fields; /* in the order first set */
};

struct table {
	struct result *owner;
	struct VEC_OF(struct row *) rows;
};

/* A result with "schema", "command", an empty "machine", and no notes or findings; or NULL. */
struct result *result_new(const char *command);
void result_free(struct result *result);
DEFINE_RELEASE(struct result, result_free)
#define auto_result auto_release(result_free)

/* 0, or -ENOMEM if anything could not be stored. */
int result_status(const struct result *result);

struct row *result_top(const struct result *result);

/* Formats a string that lives as long as the result. "" when out of memory. */
const char *result_printf(struct result *result, const char *format, ...) PRINTF_LIKE(2, 3);

/* Writing. Setting a key again replaces its value. */

/* The table or row under @key, made empty if there is none. */
struct table *row_table(struct row *row, const char *key);
struct row *row_child(struct row *row, const char *key);
struct row *table_add_row(struct table *table);

static inline struct table *result_table(struct result *result, const char *name)
{
	return row_table(result_top(result), name);
}

void row_set_null(struct row *row, const char *key);
void row_set_flag(struct row *row, const char *key, bool flag);
void row_set_integer(struct row *row, const char *key, int64_t integer);
void row_set_count(struct row *row, const char *key, uint64_t count);
void row_set_real(struct row *row, const char *key, double real);      /* NAN gives null */
void row_set_text(struct row *row, const char *key, const char *text); /* NULL gives null */
void row_set_address(struct row *row, const char *key, uint64_t address);

/* Sets every field that @from has, which may belong to another result. Tables are added to. */
void row_copy(struct row *to, const struct row *from);

/* Sets "value" (null unless it is present), "unit" and "quality". */
void row_set_value(struct row *row, struct value value);

/* Adds a row to "metrics". */
struct row *result_add_metric(struct result *result, const char *name, struct value value);

/* Says what was missing, replaced or lost; why; and what to do. The same note is kept once. */
void result_note(struct result *result, const char *summary, const char *cause, const char *remedy);

struct finding {
	const char *kind;
	const char *summary;  /* the evidence, in sentences */
	const char *advice;   /* the next step */
	double percent;	      /* what it costs */
	enum quality quality; /* of that figure */
	const char *symbol;   /* its place, where it has one */
	const char *file;
	unsigned int line;
};

/* Adds a row to "findings". */
struct row *result_add_finding(struct result *result, const struct finding *finding);

/* Sorts the rows from @first on by the number under @key, largest first, keeping ties in order. */
void table_sort_descending(struct table *table, size_t first, const char *key);

/* Reading. A key that is missing, null or of another type gives NULL, NAN or false. */

const struct field *row_field(const struct row *row, const char *key);
const char *row_text(const struct row *row, const char *key);
double row_number(const struct row *row, const char *key);
bool row_flag(const struct row *row, const char *key);
const struct row *row_find_child(const struct row *row, const char *key);
const struct table *row_find_table(const struct row *row, const char *key);

/* What row_set_value() stored. */
struct value row_value(const struct row *row);
enum quality row_quality(const struct row *row);

static inline const struct table *result_find_table(const struct result *result, const char *name)
{
	return row_find_table(result_top(result), name);
}

static inline size_t table_length(const struct table *table)
{
	return table ? table->rows.len : 0;
}

/* NULL past the end. */
static inline const struct row *table_row(const struct table *table, size_t index)
{
	return index < table_length(table) ? table->rows.at[index] : NULL;
}

/* The first row whose @key is @text. */
const struct row *table_find_row(const struct table *table, const char *key, const char *text);
