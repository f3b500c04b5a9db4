#include "render/terminal/page.h"

#include <limits.h>

#include "base/text.h"

struct focus page_focus(const struct browser *browser, const struct page *page)
{
	const struct hotspots *hotspots = browser->options.hotspots;

	return (struct focus){ hotspots->events.len ? hotspots->events.at[browser->event] : NULL,
			       page->thread };
}

void *page_push(struct browser *browser, const struct page_kind *kind, size_t size)
{
	struct page *page = calloc(1, size);

	if (!page)
		return NULL;
	page->kind = kind;
	page->below = browser->page;
	page->thread = page->below ? page->below->thread : NULL;
	page->stale = true;
	browser->page = page;
	return page;
}

void page_pop(struct browser *browser)
{
	struct page *page = browser->page;

	browser->page = page->below;
	if (page->kind->release)
		page->kind->release(page);
	free(page);
}

bool page_matches(const struct page *page, const char *text)
{
	return text && strcasestr(text, page->search);
}

bool scroll_press(struct scroll *scroll, size_t count, int key)
{
	size_t leap = max_of(scroll->height, (size_t)2) - 1;

	switch (key) {
	case PRESS_UP:
	case 'k':
		scroll->cursor -= scroll->cursor > 0;
		break;
	case PRESS_DOWN:
	case 'j':
		scroll->cursor++;
		break;
	case PRESS_PAGE_UP:
		scroll->cursor -= min_of(scroll->cursor, leap);
		scroll->top -= min_of(scroll->top, leap);
		break;
	case PRESS_PAGE_DOWN:
	case ' ':
		scroll->cursor += leap;
		scroll->top += leap;
		break;
	case PRESS_HOME:
	case 'g':
		scroll->cursor = 0;
		break;
	case PRESS_END:
	case 'G':
		scroll->cursor = count;
		break;
	default:
		return false;
	}
	scroll->cursor = min_of(scroll->cursor, count ? count - 1 : 0);
	return true;
}

size_t scroll_fit(struct scroll *scroll, size_t count, int height)
{
	size_t rows = scroll->height = (size_t)max_of(height, 0);
	size_t cursor = scroll->cursor = min_of(scroll->cursor, count ? count - 1 : 0);

	/* A step scrolls by a row; a leap lands in the middle. */
	if (cursor + 1 == scroll->top)
		scroll->top--;
	else if (cursor == scroll->top + rows)
		scroll->top++;
	else if (cursor < scroll->top || cursor > scroll->top + rows)
		scroll->top = cursor - min_of(cursor, rows / 2);
	scroll->top = min_of(scroll->top, count > rows ? count - rows : 0);
	return min_of(scroll->top + rows, count);
}

void scroll_find(struct scroll *scroll, size_t count, int step,
		 bool (*matches)(const struct page *page, size_t row), const struct page *page)
{
	for (size_t tried = step != 0; tried < count + (step != 0); tried++) {
		size_t row = (scroll->cursor + (step < 0 ? count - tried : tried)) % count;

		if (matches(page, row)) {
			scroll->cursor = row;
			return;
		}
	}
}

struct area area_take(struct area *area, int rows)
{
	struct area taken = *area;

	taken.rows = min_of(abs(rows), area->rows);
	area->rows -= taken.rows;
	if (rows < 0)
		taken.top += area->rows;
	else
		area->top += taken.rows;
	return taken;
}

void cell_place(struct screen *screen, enum style style, int width, const char *file,
		unsigned int line)
{
	char place[PATH_MAX];

	snprintf(place, sizeof(place), "%s:%u", file, line);
	screen_cell(screen, style, FIT_PATH, width, place);
}
