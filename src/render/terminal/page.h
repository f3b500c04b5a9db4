/* Inside the browser: a stack of pages, of which the top one is shown. */
#pragma once

#include "render/terminal/browser.h"
#include "render/terminal/terminal.h"

#define SEARCH_SIZE 128

struct page {
	const struct page_kind *kind;
	struct page *below;
	const struct thread *thread; /* that it is limited to, or NULL */
	const struct procedure
		*procedure; /* the selected one, for the keys of all pages; or NULL */
	char search[SEARCH_SIZE];
	bool stale; /* load() is due */
};

/* load() and press() give 0 or -ENOMEM. */
struct page_kind {
	const char *keys; /* the few that are worth the bottom row */
	int (*load)(struct browser *browser, struct page *page);
	void (*draw)(struct browser *browser, struct page *page, struct area area);
	/* Gives 1 if the key was its own. */
	int (*press)(struct browser *browser, struct page *page, int key);
	/* Goes to the first match of the search from the selected row on, or the next or last. */
	void (*find)(struct page *page, int step); /* NULL if the search filters at load() */
	void (*release)(struct page *page);
};

struct browser {
	struct browser_options options;
	struct terminal *terminal;
	struct page *page;
	size_t event;
	struct weight total; /* of the event */
	struct result *notes;
	struct browser_wishes wishes;
	bool typing;	     /* a search */
	const char *message; /* shown until the next key */
	char status[64];
};

struct focus page_focus(const struct browser *browser, const struct page *page);

/* Puts a zeroed page of @size bytes on top, and gives it; or NULL. */
void *page_push(struct browser *browser, const struct page_kind *kind, size_t size);
void page_pop(struct browser *browser);

bool page_matches(const struct page *page, const char *text);

/* Each opens a page, and gives 0 or -ENOMEM. @line is selected at first if it is not NULL. */
int list_open(struct browser *browser, enum grouping grouping, const struct thread *thread,
	      const char *library);
int tree_open(struct browser *browser, const struct procedure *procedure, enum direction direction);
int code_open(struct browser *browser, const struct procedure *procedure,
	      const struct source_frame *line);
int help_open(struct browser *browser);
int notes_open(struct browser *browser);
int report_open(struct browser *browser);

/* The selected one of some rows, and the first in view. */
struct scroll {
	size_t cursor;
	size_t top;
	size_t height; /* when it was last drawn */
};

/* Whether @key is one that moves a cursor. */
bool scroll_press(struct scroll *scroll, size_t count, int key);

/* Brings the cursor into a view of @height rows, and gives the end of the rows in it. */
size_t scroll_fit(struct scroll *scroll, size_t count, int height);

/* Moves to the first row that @matches, @step rows from the cursor and on in that direction. */
void scroll_find(struct scroll *scroll, size_t count, int step,
		 bool (*matches)(const struct page *page, size_t row), const struct page *page);

/* Cuts rows off the top of @area, or off its bottom for a negative number, and gives them. */
struct area area_take(struct area *area, int rows);

/* "file.c:12" in @width columns. */
void cell_place(struct screen *screen, enum style style, int width, const char *file,
		unsigned int line);
