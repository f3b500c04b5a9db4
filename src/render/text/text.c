#include "base/text.h"
#include "base/error.h"
#include "render/text/views.h"

static const struct view {
	const char *command;
	void (*draw)(struct screen *screen, const struct result *result,
		     const struct render_options *options);
} views[] = {
	{ "diagnose", view_diagnose },
	{ "mem misses", view_mem_misses },
	{ "mem numa", view_mem_numa },
	{ "mem record", view_record },
	{ "mem sharing", view_mem_sharing },
	{ "record", view_record },
	{ "report", view_report },
	{ "annotate", view_annotate },
	{ "top", view_top },
	{ "diff", view_diff },
	{ "pack", view_pack },
	{ "doctor", view_doctor },
	{ "list", view_list },
	{ "stat", view_stat },
	{ "regions", view_stat },
	{ "tables", view_tables },
	{ "mem stat", view_mem_stat },
	{ "topdown", view_topdown },
	{ NULL, NULL },
};

static int render_text(const struct result *result, const struct render_options *options, FILE *out,
		       struct tacho_error *err)
{
	const char *command = row_text(result_top(result), "command");
	struct screen screen = screen_open(out);

	for (const struct view *view = views; view->command; view++) {
		if (text_equal(view->command, command)) {
			view->draw(&screen, result, options);
			return 0;
		}
	}
	return error_set(err, ENOTSUP, "this tacho cannot show a result of '%s' as text", command);
}

const struct format format_text = { "text", render_text };
