/*
 * Drawing on a terminal or into a text file. Everything printed here is made safe first: control
 * characters and bytes that are not UTF-8 appear as \x1b and the like. Colour and bars appear on
 * a terminal only, and colour not under NO_COLOR.
 */
#pragma once

#include <stdbool.h>
#include <stdio.h>

#include "base/macros.h"

#define SCREEN_WIDTH 80

enum style {
	STYLE_PLAIN,
	STYLE_STRONG,
	STYLE_FAINT,
	STYLE_HEADING,
	STYLE_GOOD,
	STYLE_WARNING,
	STYLE_BAD,
	STYLE_ACCENT,
};

/* Where a cell's text sits, and so which end is dropped when it is too long. */
enum fit {
	FIT_LEFT,  /* keeps the start */
	FIT_PATH,  /* sits left, keeps the end */
	FIT_NAME,  /* a function's: as FIT_LEFT, but its template arguments go first */
	FIT_RIGHT, /* for numbers: never cut */
};

struct screen {
	FILE *out;
	bool terminal;
	bool colour;
	int width;	      /* SCREEN_WIDTH, or a wider terminal's width up to a limit */
	int column;	      /* where the next text goes */
	int unwritten_spaces; /* held back, so that no line ends in spaces */
	int row;	      /* counts the lines that were ended */
	/* If set, it takes each safe character for @row and @column, in place of @out. */
	void (*paint)(const struct screen *screen, enum style style, const char *character);
	bool started; /* a line has been written */
};

struct screen screen_open(FILE *out);

/* The columns that @text takes. */
int screen_text_width(const char *text);

void screen_text(struct screen *screen, enum style style, const char *text);
void screen_printf(struct screen *screen, enum style style, const char *format, ...)
	PRINTF_LIKE(3, 4);

/* @text in @width columns. NULL is empty. */
void screen_cell(struct screen *screen, enum style style, enum fit fit, int width,
		 const char *text);

/* @text in what is left of the line. */
void screen_rest(struct screen *screen, enum style style, enum fit fit, const char *text);

/* Fills lines with @text from the current column, indenting the later ones, and ends the last. */
void screen_wrap(struct screen *screen, enum style style, int indent, const char *text);

/* A bar of @percent of @width columns, and a space. Nothing at all unless on a terminal. */
void screen_bar(struct screen *screen, enum style style, int width, double percent);

void screen_space(struct screen *screen, int count);
void screen_move_to(struct screen *screen, int column);
void screen_end_line(struct screen *screen);

/* Starts a section: an empty line unless it is the first, then @title on its own line. */
void screen_heading(struct screen *screen, const char *title);
