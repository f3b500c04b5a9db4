/* What pack wrote, summed by kind. */
#include "base/figure.h"
#include "render/text/views.h"
#include "result/compare.h"

void view_pack(struct screen *screen, const struct result *result,
	       const struct render_options *options)
{
	static const char *const kinds[][2] = {
		{ "program", "programs and libraries" },
		{ "debug", "debug files" },
		{ "shared-debug", "shared debug files" },
		{ "kallsyms", "list of the kernel's symbols" },
		{ "jit-map", "lists of generated code" },
		{ "source", "source files (--no-source leaves them out)" },
	};
	const struct table *files = result_find_table(result, "files");
	const struct row *pack = row_find_child(result_top(result), "pack");

	screen_printf(screen, STYLE_PLAIN, "Wrote %s to ",
		      figure_bytes(row_number(pack, "bytes")).text);
	screen_wrap(screen, STYLE_STRONG, 2, row_text(pack, "path"));
	for (size_t kind = 0; kind < ARRAY_SIZE(kinds); kind++) {
		double count = 0, bytes = 0;

		for (size_t i = 0; i < table_length(files); i++) {
			if (row_text_is(table_row(files, i), "kind", kinds[kind][0])) {
				count++;
				bytes += row_number(table_row(files, i), "stored_bytes");
			}
		}
		if (!count)
			continue;
		screen_printf(screen, STYLE_PLAIN, "%11s %5.0f  %s", figure_bytes(bytes).text,
			      count, kinds[kind][1]);
		screen_end_line(screen);
	}
	screen_wrap(screen, STYLE_PLAIN, 0, "Read it on any machine with 'tacho report -i FILE'.");
	section_notes(screen, result);
}
