#include "analysis/diagnose/listings.h"

#include "analysis/explore/annotate.h"
#include "analysis/profile/skid.h"
#include "base/text.h"

#define MOST_FUNCTIONS ((size_t)5)
#define LEAST_PERCENT 5

/* Listing an interpreter's main loop would double the wait for the report. */
#define FUNCTION_SIZE_LIMIT 8192

struct choice {
	const struct table *functions;
	const struct recording *recording;
	struct skid skid;
};

/* NULL unless the frame is in one of the hottest functions, and that can be listed quickly. */
static struct function *chosen_function(const struct table *functions, const struct frame *frame)
{
	for (size_t i = 0; i < min_of(table_length(functions), MOST_FUNCTIONS); i++) {
		const struct row *row = table_row(functions, i);

		if (row_number(row, "percent") < LEAST_PERCENT || !row_text(row, "symbol") ||
		    !text_equal(row_text(row, "dso"), module_name(frame->module)))
			continue;

		struct function *function = frame_function(frame);

		if (function && text_equal(row_text(row, "symbol"),
					   function_name(frame->module->binary, function)))
			return function->size <= FUNCTION_SIZE_LIMIT ? function : NULL;
	}
	return NULL;
}

static struct frame adjust(void *context, const struct profile_entry *entry, size_t level)
{
	struct choice *choice = context;
	const struct frame *frame = &entry->frames[level];
	struct function *function = entry->event ? NULL : chosen_function(choice->functions, frame);

	if (!function)
		return (struct frame){ 0 };
	if (level == 0 && attr_interrupts_in_time(&choice->recording->events.at[0].attr))
		return skid_undo(&choice->skid, frame, function);
	return *frame;
}

int listings_add(struct profile *profile, const struct recording *recording, struct result *result)
{
	struct choice choice = { result_find_table(result, "profile"), recording };
	auto_call(hotspots_free) struct hotspots hotspots = { .adjust = adjust,
							      .context = &choice };
	int status = annotate_add_hottest(&hotspots, profile, recording, MOST_FUNCTIONS, result);

	skid_free(&choice.skid);
	return status;
}
