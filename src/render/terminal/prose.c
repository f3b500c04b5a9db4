/* The pages that are only read: the help, the notes and the printed report. */
#include "render/terminal/page.h"
#include "render/text/views.h"

#define KEY_WIDTH 15

struct prose {
	struct page page;
	void (*write)(struct screen *screen, const struct browser *browser);
	int key;	      /* that opens it, and closes it again */
	struct scroll scroll; /* its cursor is the first row in view */
	size_t positions;
};

static void write_help(struct screen *screen, const struct browser *browser)
{
	static const char *const keys[][2] = {
		{ "Everywhere" },
		{ "Enter, Esc", "go deeper, go back; also Right and Left" },
		{ "a", "source and assembly of the selected function" },
		{ "c, C", "its callers, its callees" },
		{ "d", "the functions of its library" },
		{ "/, n, N", "search, or filter a list; next and previous match" },
		{ "e, i", "the next event; what could not be measured, and why" },
		{ "r", "the printed report: quality, CPI, miss rates and waits" },
		{ "p, z", "in top: pause; forget the samples so far" },
		{ "Lists" },
		{ "1 2 3 4", "functions, source lines, libraries, threads" },
		{ "s", "sort by Self or by Total, which includes what is called" },
		{ "Callers and callees" },
		{ "Right, Left", "unfold, fold" },
		{ "Source and assembly" },
		{ "Tab, H", "the next hottest row (Shift-Tab goes back); the hottest" },
		{ "Enter", "from a line to its instructions; follow a jump or a call" },
		{ "s, M", "the other pane; AT&T or Intel syntax" },
		{ "Self, Calls", "the function's samples here, and in what is called from here" },
		{ "Moving" },
		{ "Up, Down", "also k and j; PgUp, PgDn, Space, Home, End, g and G" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(keys); i++) {
		screen_space(screen, keys[i][1] ? 3 : 1);
		screen_text(screen, keys[i][1] ? STYLE_ACCENT : STYLE_HEADING, keys[i][0]);
		screen_move_to(screen, KEY_WIDTH + 1);
		screen_wrap(screen, STYLE_PLAIN, KEY_WIDTH + 1, keys[i][1]);
	}
}

static void write_notes(struct screen *screen, const struct browser *browser)
{
	if (table_length(result_find_table(browser->notes, "notes")))
		section_notes(screen, browser->notes);
	else
		screen_wrap(screen, STYLE_PLAIN, 0, "Nothing is known to be missing.");
}

static void write_report(struct screen *screen, const struct browser *browser)
{
	view_report(screen, browser->options.result, &(struct render_options){ 0 });
}

static void draw(struct browser *browser, struct page *page, struct area area)
{
	struct prose *prose = (struct prose *)page;
	struct screen screen = terminal_row(&area, -(int)prose->scroll.cursor);
	int first = screen.row;

	prose->write(&screen, browser);
	prose->positions = (size_t)max_of(screen.row - first - area.rows, 0) + 1;
	prose->scroll.height = (size_t)area.rows;
}

static int press(struct browser *browser, struct page *page, int key)
{
	struct prose *prose = (struct prose *)page;

	if (key != prose->key && key != PRESS_ENTER)
		return key == '/' || scroll_press(&prose->scroll, prose->positions, key);
	page_pop(browser);
	return 1;
}

static int prose_open(struct browser *browser, int key,
		      void (*write)(struct screen *screen, const struct browser *browser))
{
	static const struct page_kind kind = { "Esc back", .draw = draw, .press = press };
	struct prose *prose = page_push(browser, &kind, sizeof(*prose));

	if (!prose)
		return -ENOMEM;
	prose->key = key;
	prose->write = write;
	return 0;
}

int help_open(struct browser *browser)
{
	return prose_open(browser, '?', write_help);
}

int notes_open(struct browser *browser)
{
	return prose_open(browser, 'i', write_notes);
}

int report_open(struct browser *browser)
{
	return prose_open(browser, 'r', write_report);
}
