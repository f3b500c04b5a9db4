/* The frame around the pages, and the keys that they all have. */
#include <wchar.h>

#include "base/figure.h"
#include "base/text.h"
#include "render/terminal/page.h"
#include "result/notes.h"

#define FEWEST_ROWS 10
#define FEWEST_COLUMNS 50

static void make_stale(struct browser *browser)
{
	struct focus everything = { page_focus(browser, browser->page).event };

	browser->total = hotspots_total(browser->options.hotspots, &everything);
	for (struct page *page = browser->page; page; page = page->below)
		page->stale = true;
}

/* Starts the notes afresh, since their causes come and go in a live run. */
static int gather_notes(struct browser *browser)
{
	if (browser->notes)
		result_free(browser->notes);
	browser->notes = result_new("browser");
	if (!browser->notes)
		return -ENOMEM;
	result_copy_notes(browser->notes, browser->options.result);
	return ranking_add_notes(browser->options.hotspots,
				 page_focus(browser, browser->page).event, browser->notes);
}

int browser_update(struct browser *browser, const char *status)
{
	text_copy(browser->status, sizeof(browser->status), status);
	make_stale(browser);
	return gather_notes(browser);
}

/* Points to what the lists have no column for. */
static const char *greeting(const struct result *result)
{
	const struct row *first = table_row(result_find_table(result, "profile"), 0);

	if (row_field(first, "ratio_quality"))
		return "This recording has CPI or miss rates: r shows them, and ? the other keys.";
	if (row_field(first, "wait"))
		return "This recording has waits: r shows what for, and ? the other keys.";
	return NULL;
}

struct browser *browser_open(const struct browser_options *options)
{
	auto_browser struct browser *browser = calloc(1, sizeof(*browser));

	if (!browser)
		return NULL;
	browser->options = *options;
	browser->message = greeting(options->result);
	if (list_open(browser, options->grouping, NULL, NULL) < 0 ||
	    browser_update(browser, "") < 0)
		return NULL;
	browser->terminal = terminal_open();
	return browser->terminal ? take_pointer(browser) : NULL;
}

void browser_close(struct browser *browser)
{
	if (browser->terminal)
		terminal_close(browser->terminal);
	while (browser->page)
		page_pop(browser);
	if (browser->notes)
		result_free(browser->notes);
	free(browser);
}

static void draw_title(const struct browser *browser, struct area area)
{
	const struct hotspots *hotspots = browser->options.hotspots;
	const char *status = browser->wishes.pause ? "paused" : browser->status;
	struct screen screen = terminal_row(&area, 0);
	char choice[64] = "", facts[256];

	if (hotspots->events.len > 1)
		snprintf(choice, sizeof(choice), " (%zu/%zu)", browser->event + 1,
			 hotspots->events.len);
	snprintf(facts, sizeof(facts), " %s samples%s%.40s%s%s%s ",
		 figure_count((double)browser->total.samples).text,
		 hotspots->events.len ? " of " : "", page_focus(browser, browser->page).event ?: "",
		 choice, *status ? ", " : "", status);
	screen_space(&screen, 1);
	screen_cell(&screen, STYLE_PLAIN, FIT_LEFT,
		    max_of(area.columns - screen_text_width(facts) - 1, 0), browser->options.title);
	screen_rest(&screen, STYLE_PLAIN, FIT_LEFT, facts);
	terminal_mark(&area, 0, true);
}

/* @keys is "key meaning|key meaning". Those that do not fit are left out. */
static void draw_keys(struct screen *screen, const char *keys)
{
	while (*keys) {
		int length = (int)strcspn(keys, "|"), key_length = (int)strcspn(keys, " ");

		if (screen->column + length + 1 > screen->width)
			return;
		screen_printf(screen, STYLE_ACCENT, " %.*s", key_length, keys);
		screen_printf(screen, STYLE_FAINT, "%.*s ", length - key_length, keys + key_length);
		keys += length + (keys[length] == '|');
	}
}

static void draw_bottom(const struct browser *browser, struct area area)
{
	size_t notes = table_length(result_find_table(browser->notes, "notes"));
	struct screen screen = terminal_row(&area, 0);
	char count[32];

	if (browser->typing) {
		screen_printf(&screen, STYLE_STRONG, " Search: %s_", browser->page->search);
		return;
	}
	if (browser->message) {
		screen_printf(&screen, STYLE_WARNING, " %s", browser->message);
		return;
	}
	draw_keys(&screen, "? help|q quit");
	if (notes) {
		snprintf(count, sizeof(count), " %zu note%s ", notes, notes > 1 ? "s" : "");
		screen_text(&screen, STYLE_ACCENT, " i");
		screen_text(&screen, STYLE_WARNING, count);
	}
	draw_keys(&screen, browser->page->kind->keys);
}

static int load_page(struct browser *browser)
{
	struct page *page = browser->page;
	bool due = page->stale && page->kind->load;

	page->stale = false;
	return due ? page->kind->load(browser, page) : 0;
}

/* The first look at a large program's debug information takes seconds. */
static void show_busy(void)
{
	struct area area = terminal_area(), bottom = area_take(&area, -1);
	struct screen screen = terminal_row(&bottom, 0);

	terminal_clear(&bottom);
	screen_text(&screen, STYLE_FAINT, " Reading...");
	terminal_show();
}

static int draw(struct browser *browser)
{
	if (browser->page->stale && !browser->options.live && !browser->typing)
		show_busy();
	if (load_page(browser) < 0)
		return -ENOMEM;

	struct area area = terminal_area();

	terminal_clear(&area);
	if (area.rows < FEWEST_ROWS || area.columns < FEWEST_COLUMNS) {
		struct screen screen = terminal_row(&area, 0);

		screen_wrap(&screen, STYLE_PLAIN, 0, "The window is too small; q quits.");
	} else {
		struct area title = area_take(&area, 1), bottom = area_take(&area, -1);

		browser->page->kind->draw(browser, browser->page, area);
		terminal_clear(&title);
		terminal_clear(&bottom);
		draw_title(browser, title);
		draw_bottom(browser, bottom);
	}
	terminal_show();
	return 0;
}

static void search_changed(struct page *page)
{
	if (page->kind->find && page->search[0])
		page->kind->find(page, 0);
	page->stale |= !page->kind->find;
}

/* False if the key ends the typing and has its usual meaning too. */
static bool type(struct browser *browser, int key)
{
	char *search = browser->page->search;
	size_t length = strlen(search);

	if (key == PRESS_ESCAPE) {
		length = 0;
	} else if (key == PRESS_ERASE) {
		while (length && (search[--length] & 0xc0) == 0x80)
			continue;
	} else if (key < PRESS_NONE && text_is_printable((uint32_t)key) &&
		   length + MB_CUR_MAX < SEARCH_SIZE) {
		length += (size_t)max_of((ssize_t)wcrtomb(search + length, (wchar_t)key, NULL),
					 (ssize_t)0);
	}
	search[length] = '\0';
	search_changed(browser->page);
	browser->typing = key < PRESS_NONE || key == PRESS_ERASE || key == PRESS_OTHER;
	return browser->typing || key == PRESS_ENTER || key == PRESS_ESCAPE;
}

static int next_event(struct browser *browser, bool backwards)
{
	size_t count = browser->options.hotspots->events.len;

	if (count < 2) {
		browser->message = "There is only this event; -e samples more.";
		return 0;
	}
	browser->event = (browser->event + (backwards ? count - 1 : 1)) % count;
	make_stale(browser);
	return gather_notes(browser);
}

static int open_for_selected(struct browser *browser, int key)
{
	const struct procedure *procedure = browser->page->procedure;

	if (!procedure)
		browser->message = "Select a function first.";
	else if (key == 'a')
		return code_open(browser, procedure, NULL);
	else if (key == 'd' && procedure->module)
		return list_open(browser, BY_FUNCTION, browser->page->thread,
				 procedure->module->name);
	else if (key != 'd' && !browser->options.hotspots->has_stacks)
		browser->message = "There are no call stacks; sample with -g to see the calls.";
	else if (key != 'd')
		return tree_open(browser, procedure, key == 'c' ? TO_CALLERS : TO_CALLEES);
	return 0;
}

static void go_back(struct browser *browser)
{
	struct page *page = browser->page;

	if (page->search[0] && !page->kind->find) {
		page->search[0] = '\0';
		search_changed(page);
	} else if (page->below) {
		page_pop(browser);
	}
}

static int press_common(struct browser *browser, int key)
{
	struct page *page = browser->page;

	switch (key) {
	case 'q':
		browser->wishes.quit = true;
		return 0;
	case PRESS_ESCAPE:
	case PRESS_LEFT:
	case PRESS_ERASE:
		go_back(browser);
		return 0;
	case '?':
	case 'h':
		return help_open(browser);
	case 'i':
		return notes_open(browser);
	case 'r':
		return browser->options.is_report ? report_open(browser) : 0;
	case '/':
		browser->typing = true;
		page->search[0] = '\0';
		search_changed(page);
		return 0;
	case 'n':
	case 'N':
		if (page->kind->find && page->search[0])
			page->kind->find(page, key == 'n' ? 1 : -1);
		return 0;
	case 'e':
	case '\t':
	case PRESS_BACK_TAB:
		return next_event(browser, key == PRESS_BACK_TAB);
	case 'a':
	case 'c':
	case 'C':
	case 'd':
		return open_for_selected(browser, key);
	case 'p':
	case 'f':
		browser->wishes.pause = browser->options.live && !browser->wishes.pause;
		return 0;
	case 'z':
		browser->wishes.restart = true;
		return 0;
	default:
		return 0;
	}
}

static int press(struct browser *browser, int key)
{
	browser->wishes.quit |= key == PRESS_HANG_UP;
	if (key == PRESS_NONE || key == PRESS_OTHER || key == PRESS_HANG_UP)
		return 0;
	browser->wishes.browsing = true;
	browser->message = NULL;
	if (browser->typing && type(browser, key))
		return 0;

	int status = load_page(browser) ?: browser->page->kind->press(browser, browser->page, key);

	return status ? min_of(status, 0) : press_common(browser, key);
}

int browser_run(struct browser *browser)
{
	int status = 0;

	browser->options.live = browser->wishes.pause = false;
	while (status == 0 && !browser->wishes.quit)
		status = draw(browser) ?: press(browser, terminal_key(true));
	return status;
}

int browser_poll(struct browser *browser, struct browser_wishes *wishes)
{
	int status = browser->page->stale ? draw(browser) : 0;

	for (int key;
	     status == 0 && !browser->wishes.quit && (key = terminal_key(false)) != PRESS_NONE;)
		status = press(browser, key) ?: draw(browser);
	*wishes = browser->wishes;
	browser->wishes.restart = false;
	return status;
}
