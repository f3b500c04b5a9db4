#include "analysis/diff/pairs.h"

#include <math.h>

#include "base/text.h"

/* The binary stands in for a function that has no name. */
static const struct field *naming_field(const struct row *row, const char *key)
{
	const struct field *field = row_field(row, key);

	if (field && field->type == FIELD_NULL && text_equal(key, "symbol"))
		field = row_field(row, "dso");
	return field && field->type != FIELD_NULL && field->type < FIELD_ROW ? field : NULL;
}

/* Builds move between directories, so a source file goes by its own name. */
static void print_name(const struct subject *subject, const struct row *row, FILE *out)
{
	const char *gap = "";

	for (size_t i = 0; i < SUBJECT_KEYS_LIMIT && subject->keys[i]; i++) {
		const struct field *field = naming_field(row, subject->keys[i]);

		if (!field)
			continue;
		fputs(text_equal(field->key, "line") ? ":" : gap, out);
		if (field->type != FIELD_TEXT)
			fprintf(out, "%.15g", row_number(row, field->key));
		else
			fputs(text_equal(field->key, "file") ? text_basename(field->text) :
							       field->text,
			      out);
		gap = " ";
	}
	if (row_text(row, "wait"))
		fprintf(out, " (%s)", row_text(row, "wait"));
	if (!subject->keys[0])
		fputs("elapsed", out);
}

static struct pair *find_pair(struct pairs *pairs, const struct row *row)
{
	const char *event = pairs->subject.kind == SUBJECT_RANKING ? row_text(row, "event") : NULL;
	auto_free char *key = NULL;
	size_t size = 0;
	FILE *out = open_memstream(&key, &size);

	if (!out)
		return NULL;
	print_name(&pairs->subject, row, out);
	fprintf(out, "%c%s", '\0', event ?: "");

	int64_t id = fclose(out) == 0 ? intern_bytes(&pairs->names, key, size) : -ENOMEM;

	if (id < 0 || ((size_t)id == pairs->all.len &&
		       vec_push(&pairs->all,
				(struct pair){ row, event, pairs->names.items.at[id].bytes }) < 0))
		return NULL;
	return &pairs->all.at[id];
}

int pairs_add(struct pairs *pairs, enum side side, const struct row *row, double runs)
{
	const struct subject *subject = &pairs->subject;
	double value = row_number(row, subject->value);

	if (subject->kind == SUBJECT_RANKING && row_number(row, "samples") == 0)
		return 0;

	struct pair *pair = find_pair(pairs, row);

	if (!pair)
		return -ENOMEM;

	struct amount *amount = &pair->of[side];
	bool alone = amount->rows++ == 0;

	amount->value += alone || subject->kind != SUBJECT_LEVEL ? value : NAN;
	amount->text = alone ? row_text(row, subject->value) : NULL;
	amount->samples += row_number(row, "samples");
	amount->percent += row_number(row, "percent");
	amount->spread =
		spread_of_runs(value, alone ? row_number(row, "spread_percent") : NAN, runs);
	if (row_text(row, "quality"))
		amount->quality = quality_worst(amount->quality, row_quality(row));
	return 0;
}

void pairs_copy_keys(const struct pairs *pairs, const struct pair *pair, struct row *to)
{
	if (pair->event)
		row_set_text(to, "event", pair->event);
	for (size_t i = 0; i < SUBJECT_KEYS_LIMIT && pairs->subject.keys[i]; i++) {
		const struct field *field = naming_field(pair->row, pairs->subject.keys[i]);

		if (field && field->type == FIELD_TEXT)
			row_set_text(to, field->key, field->text);
		else if (field && (field->type == FIELD_INTEGER || field->type == FIELD_COUNT))
			row_set_integer(to, field->key, field->integer);
	}
}

void pairs_free(struct pairs *pairs)
{
	vec_free(&pairs->all);
	intern_free(&pairs->names);
}
