#include "render/text/screen.h"

#include <math.h>
#include <stdarg.h>
#include <sys/ioctl.h>
#include <wchar.h>

#include "base/cleanup.h"
#include "base/text.h"

#define WIDEST 140
#define ESCAPE_WIDTH 4 /* of \x1b */
#define ELLIPSIS ".."
#define NAME_SIZE 1024

static const char *const style_codes[] = {
	[STYLE_STRONG] = "1",	[STYLE_FAINT] = "2",  [STYLE_HEADING] = "1;34", [STYLE_GOOD] = "32",
	[STYLE_WARNING] = "33", [STYLE_BAD] = "1;31", [STYLE_ACCENT] = "36",
};

struct screen screen_open(FILE *out)
{
	struct screen screen = { .out = out, .width = SCREEN_WIDTH };
	const char *no_colour = getenv("NO_COLOR"), *term = getenv("TERM");
	struct winsize size;

	screen.terminal = ioctl(fileno(out), TIOCGWINSZ, &size) == 0;
	screen.colour = screen.terminal && !(no_colour && *no_colour) &&
			!(term && text_equal(term, "dumb"));
	if (screen.terminal && size.ws_col > SCREEN_WIDTH)
		screen.width = min_of(size.ws_col, WIDEST);
	return screen;
}

struct glyph {
	const char *end;
	int width;
	bool escaped;
};

static struct glyph glyph_at(const char *text)
{
	struct glyph glyph = { .end = text };
	uint32_t character = text_next_character(&glyph.end);

	glyph.escaped = !text_is_printable(character);
	if (glyph.escaped)
		glyph.width = ESCAPE_WIDTH * (int)(glyph.end - text);
	else
		glyph.width = abs(wcwidth((wchar_t)character)); /* -1 if newer than libc */
	return glyph;
}

/* The end of as much of @text, up to @end, as fits in @width columns. */
static const char *fitting_end(const char *text, const char *end, int width)
{
	while (text < end) {
		struct glyph glyph = glyph_at(text);

		width -= glyph.width;
		if (width < 0)
			break;
		text = glyph.end;
	}
	return text;
}

int screen_text_width(const char *text)
{
	int width = 0;

	while (text && *text) {
		struct glyph glyph = glyph_at(text);

		width += glyph.width;
		text = glyph.end;
	}
	return width;
}

static void draw(struct screen *screen, enum style style, const char *text, const char *end)
{
	bool styled = screen->colour && style != STYLE_PLAIN && !screen->paint;

	if (text >= end)
		return;
	if (!screen->paint)
		fprintf(screen->out, "%*s", screen->unwritten_spaces, "");
	screen->unwritten_spaces = 0;
	if (styled)
		fprintf(screen->out, "\033[%sm", style_codes[style]);
	while (text < end) {
		struct glyph glyph = glyph_at(text);
		char safe[4 * ESCAPE_WIDTH + 1] = "", *at = safe;

		for (; text < glyph.end; text++) {
			if (glyph.escaped)
				at += snprintf(at, ESCAPE_WIDTH + 1, "\\x%02x",
					       (unsigned char)*text);
			else
				*at++ = *text;
		}
		if (screen->paint)
			screen->paint(screen, style, safe);
		else
			fputs(safe, screen->out);
		screen->column += glyph.width;
	}
	if (styled)
		fputs("\033[0m", screen->out);
}

void screen_text(struct screen *screen, enum style style, const char *text)
{
	if (text)
		draw(screen, style, text, strchr(text, '\0'));
}

void screen_printf(struct screen *screen, enum style style, const char *format, ...)
{
	va_list args;
	char *text;

	va_start(args, format);
	if (vasprintf(&text, format, args) >= 0) {
		screen_text(screen, style, text);
		free(text);
	}
	va_end(args);
}

/* Copies @name with ".." for what is nested in more than @deepest angle brackets. */
static const char *fold_templates(char folded[NAME_SIZE], const char *name, int deepest)
{
	size_t length = 0;
	int depth = 0;

	for (const char *at = name; *at && length + sizeof("<" ELLIPSIS) < NAME_SIZE; at++) {
		/* Neither "operator<<", nor Rust's "<T as Trait>::method", nor "->" counts. */
		bool opens = *at == '<' && (depth || (at > name && !strchr(":<", at[-1]))) &&
			     !(at - name >= 8 && text_after(at - 8, "operator"));

		depth -= *at == '>' && depth && at[-1] != '-';
		if (depth <= deepest)
			folded[length++] = *at;
		if (opens && depth++ == deepest)
			length = (size_t)(stpcpy(folded + length, ELLIPSIS) - folded);
	}
	folded[length] = '\0';
	return folded;
}

static void name_cell(struct screen *screen, enum style style, int width, const char *name)
{
	const char *fitting = name;
	char folded[NAME_SIZE];

	for (int deepest = 2; name && deepest >= 0 && screen_text_width(fitting) > width; deepest--)
		fitting = fold_templates(folded, name, deepest);
	screen_cell(screen, style, FIT_LEFT, width, fitting);
}

void screen_cell(struct screen *screen, enum style style, enum fit fit, int width, const char *text)
{
	if (fit == FIT_NAME) {
		name_cell(screen, style, width, text);
		return;
	}

	int end_column = screen->column + width;
	int excess = screen_text_width(text) - width;
	int kept = width - (int)strlen(ELLIPSIS);

	if (fit == FIT_RIGHT)
		screen_space(screen, -excess);
	if (!text || excess <= 0 || fit == FIT_RIGHT) {
		screen_text(screen, style, text);
	} else if (kept >= 0 && fit == FIT_LEFT) {
		draw(screen, style, text, fitting_end(text, strchr(text, '\0'), kept));
		screen_text(screen, style, ELLIPSIS);
	} else if (kept >= 0) {
		for (int left = width + excess; left > kept; text = glyph_at(text).end)
			left -= glyph_at(text).width;
		screen_text(screen, style, ELLIPSIS);
		screen_text(screen, style, text);
	}
	screen_move_to(screen, end_column);
}

void screen_rest(struct screen *screen, enum style style, enum fit fit, const char *text)
{
	screen_cell(screen, style, fit, max_of(screen->width - screen->column, 0), text);
}

void screen_wrap(struct screen *screen, enum style style, int indent, const char *text)
{
	const char *end = text ? strchr(text, '\0') : NULL;

	while (text != end) {
		const char *cut = fitting_end(text, end, screen->width - screen->column);

		if (cut < end) {
			const char *space = memrchr(text, ' ', (size_t)(cut - text) + 1);

			/* A word longer than a line is broken; another waits for the next line. */
			if (space)
				cut = space;
			else if (screen->column > indent)
				cut = text;
			else if (cut == text)
				cut = glyph_at(text).end;
		}
		draw(screen, style, text, cut);
		text = cut + strspn(cut, " ");
		if (text < end) {
			screen_end_line(screen);
			screen_space(screen, indent);
		}
	}
	screen_end_line(screen);
}

void screen_bar(struct screen *screen, enum style style, int width, double percent)
{
	static const char *const eighths[] = { "", "▏", "▎", "▍", "▌", "▋", "▊", "▉", "█" };
	int end_column = screen->column + width + 1;
	char bar[WIDEST * sizeof("█")] = "";
	char *end = bar;

	if (!screen->terminal)
		return;
	for (long left = lround(fmin(fmax(percent, 0), 100) / 100 * min_of(width, WIDEST) * 8);
	     left > 0; left -= 8)
		end = stpcpy(end, eighths[min_of(left, 8)]);
	screen_text(screen, style, bar);
	screen_move_to(screen, end_column);
}

void screen_space(struct screen *screen, int count)
{
	if (count > 0) {
		screen->unwritten_spaces += count;
		screen->column += count;
	}
}

void screen_move_to(struct screen *screen, int column)
{
	screen_space(screen, column - screen->column);
}

void screen_end_line(struct screen *screen)
{
	if (!screen->paint)
		fputc('\n', screen->out);
	screen->row++;
	screen->column = screen->unwritten_spaces = 0;
	screen->started = true;
}

void screen_heading(struct screen *screen, const char *title)
{
	if (screen->started)
		screen_end_line(screen);
	screen_wrap(screen, STYLE_HEADING, 0, title);
}
