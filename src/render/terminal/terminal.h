/* The whole terminal, by ncurses. One may be open at a time. */
#pragma once

#include "render/text/screen.h"

/* A key is a character, or one of these. */
enum press {
	PRESS_NONE = 0x110000,
	PRESS_UP,
	PRESS_DOWN,
	PRESS_LEFT,
	PRESS_RIGHT,
	PRESS_PAGE_UP,
	PRESS_PAGE_DOWN,
	PRESS_HOME,
	PRESS_END,
	PRESS_ENTER,
	PRESS_ESCAPE,
	PRESS_ERASE,
	PRESS_BACK_TAB,
	PRESS_OTHER, /* also a change of size */
	PRESS_HANG_UP,
};

/* A rectangle of the terminal. */
struct area {
	int top, left, rows, columns;
};

struct terminal;

/* Whether standard input and output are a capable terminal, with tacho in its foreground. */
bool terminal_is_at_hand(void);

/* Only if it is at hand. NULL when out of memory. */
struct terminal *terminal_open(void);
void terminal_close(struct terminal *terminal);

/* All of it, at its present size. */
struct area terminal_area(void);

/* For drawing a row of @area, counted from its top. What lies outside the terminal is dropped. */
struct screen terminal_row(const struct area *area, int row);

void terminal_clear(const struct area *area);

/* Turns a drawn row into the selected one, or into one that goes with it. */
void terminal_mark(const struct area *area, int row, bool selected);

void terminal_show(void);

/* The next key; without @wait, PRESS_NONE if there is none. */
int terminal_key(bool wait);
