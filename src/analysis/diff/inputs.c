#include "analysis/diff/inputs.h"

#include <math.h>

#include "analysis/diff/subjects.h"
#include "base/text.h"
#include "result/notes.h"

void inputs_describe(struct result *result, const char *side, struct diff_input input)
{
	const struct row *top = result_top(input.result);
	struct row *row = row_child(result_top(result), side);

	row_set_text(row, "path", input.path);
	row_set_text(row, "command", row_text(top, "command"));
	row_set_text(row, "target", row_text(row_find_child(top, "run"), "target"));
	result_copy_notes(result, input.result);
}

void inputs_note_differences(struct result *result, const struct result *before,
			     const struct result *after)
{
	const struct row *old = row_find_child(result_top(before), "machine");
	const struct row *new = row_find_child(result_top(after), "machine");
	const char *one = row_text(old, "cpu_name"), *other = row_text(new, "cpu_name");
	double status = row_number(subject_row(after, "run", 0), "exit_status");

	row_copy(row_child(result_top(result), "machine"), new);
	if (one && other && !text_equal(one, other))
		result_note(result, "The two were measured on different CPUs.",
			    result_printf(result, "One is %s, the other %s.", one, other),
			    "Measure both on one machine to see what the program changed.");
	if (fabs(status - row_number(subject_row(before, "run", 0), "exit_status")) > 0)
		result_note(result, "The two runs may not have done the same work.",
			    "They ended with different exit statuses.",
			    "Check that neither failed.");
}
