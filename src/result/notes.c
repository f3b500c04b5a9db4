#include "result/notes.h"

/* Nobody reads more, and each new one is compared with all. */
#define NOTES_LIMIT 1000

void result_note(struct result *result, const char *summary, const char *cause, const char *remedy)
{
	struct table *notes = result_table(result, "notes");

	if (table_length(notes) > NOTES_LIMIT || table_find_row(notes, "summary", summary))
		return;
	if (table_length(notes) == NOTES_LIMIT) {
		summary = "Further notes are left out.";
		cause = remedy = NULL;
	}

	struct row *row = table_add_row(notes);

	row_set_text(row, "summary", summary);
	row_set_text(row, "cause", cause);
	row_set_text(row, "remedy", remedy);
}

void result_copy_notes(struct result *to, const struct result *from)
{
	const struct table *notes = result_find_table(from, "notes");
	const struct row *note;

	for (size_t i = 0; (note = table_row(notes, i)); i++)
		result_note(to, row_text(note, "summary") ?: "", row_text(note, "cause"),
			    row_text(note, "remedy"));
}
