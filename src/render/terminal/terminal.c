#include "render/terminal/terminal.h"

#define NCURSES_WIDECHAR 1
#define NCURSES_NOMACROS 1
#include <curses.h>
#include <poll.h>
#include <stdlib.h>
#include <termios.h>
#include <unistd.h>

#include "target/companion.h"

#define ESCAPE_DELAY_MS 25
#define CONTROL(letter) ((letter)&0x1f)

struct terminal {
	SCREEN *curses;
	struct termios raw;
	struct janitor janitor;
};

static const struct look {
	attr_t attributes;
	short colour; /* 0 for the terminal's own; also the number of its pair */
} looks[] = {
	[STYLE_STRONG] = { A_BOLD },
	[STYLE_FAINT] = { A_DIM },
	[STYLE_HEADING] = { A_BOLD, COLOR_BLUE },
	[STYLE_GOOD] = { A_NORMAL, COLOR_GREEN },
	[STYLE_WARNING] = { A_NORMAL, COLOR_YELLOW },
	[STYLE_BAD] = { A_BOLD, COLOR_RED },
	[STYLE_ACCENT] = { A_NORMAL, COLOR_CYAN },
};

static void close_after_death(void *context)
{
	const struct terminal *terminal = context;
	struct termios now;

	/* The shell may have set its own modes by now, and those stay. */
	if (tcgetattr(STDOUT_FILENO, &now) == 0 &&
	    (now.c_lflag != terminal->raw.c_lflag || now.c_iflag != terminal->raw.c_iflag))
		def_shell_mode();
	endwin();
}

struct terminal *terminal_open(void)
{
	struct terminal *terminal = malloc(sizeof(*terminal));
	SCREEN *curses = terminal ? newterm(NULL, stdout, stdin) : NULL;

	if (!curses) {
		free(terminal);
		return NULL;
	}
	terminal->curses = curses;
	cbreak();
	noecho();
	curs_set(0);
	keypad(stdscr, true);
	set_escdelay(ESCAPE_DELAY_MS);
	if (screen_open(stdout).colour && start_color() == OK && use_default_colors() == OK)
		for (short colour = COLOR_RED; colour <= COLOR_CYAN; colour++)
			init_pair(colour, colour, -1);
	refresh();
	tcgetattr(STDOUT_FILENO, &terminal->raw);
	terminal->janitor = janitor_hire(close_after_death, terminal);
	return terminal;
}

void terminal_close(struct terminal *terminal)
{
	endwin();
	janitor_dismiss(&terminal->janitor);
	delscreen(terminal->curses);
	free(terminal);
}

struct area terminal_area(void)
{
	return (struct area){ .rows = LINES, .columns = COLS };
}

static void paint(const struct screen *screen, enum style style, const char *character)
{
	if (screen->column + screen_text_width(character) > screen->width ||
	    move(screen->row, screen->column) == ERR)
		return;
	attr_set(looks[style].attributes, COLOR_PAIRS > 0 ? looks[style].colour : 0, NULL);
	addstr(character);
}

struct screen terminal_row(const struct area *area, int row)
{
	return (struct screen){
		.paint = paint,
		.terminal = true,
		.row = area->top + row,
		.column = area->left,
		.width = area->left + area->columns,
	};
}

void terminal_clear(const struct area *area)
{
	attr_set(A_NORMAL, 0, NULL);
	for (int row = 0; row < area->rows; row++)
		mvhline(area->top + row, area->left, ' ', area->columns);
}

void terminal_mark(const struct area *area, int row, bool selected)
{
	if (selected)
		mvchgat(area->top + row, area->left, area->columns, A_REVERSE, 0, NULL);
	else
		mvchgat(area->top + row, area->left, area->columns, A_BOLD,
			COLOR_PAIRS > 0 ? COLOR_GREEN : 0, NULL);
}

void terminal_show(void)
{
	refresh();
}

static int name_function_key(wint_t code)
{
	static const int keys[][2] = {
		{ KEY_UP, PRESS_UP },	      { KEY_DOWN, PRESS_DOWN },
		{ KEY_LEFT, PRESS_LEFT },     { KEY_RIGHT, PRESS_RIGHT },
		{ KEY_PPAGE, PRESS_PAGE_UP }, { KEY_NPAGE, PRESS_PAGE_DOWN },
		{ KEY_HOME, PRESS_HOME },     { KEY_END, PRESS_END },
		{ KEY_ENTER, PRESS_ENTER },   { KEY_BACKSPACE, PRESS_ERASE },
		{ KEY_BTAB, PRESS_BACK_TAB },
	};

	for (size_t i = 0; i < ARRAY_SIZE(keys); i++)
		if (code == (wint_t)keys[i][0])
			return keys[i][1];
	return PRESS_OTHER;
}

static int name_character(wint_t character)
{
	switch (character) {
	case '\n':
	case '\r':
		return PRESS_ENTER;
	case CONTROL('['):
		return PRESS_ESCAPE;
	case CONTROL('H'):
	case 0x7f:
		return PRESS_ERASE;
	case CONTROL('L'):
		clearok(curscr, true);
		return PRESS_OTHER;
	default:
		return (int)character;
	}
}

int terminal_key(bool wait)
{
	struct pollfd input = { .fd = STDIN_FILENO };
	wint_t key;

	nodelay(stdscr, !wait);

	int kind = get_wch(&key);

	if (kind != ERR)
		return kind == KEY_CODE_YES ? name_function_key(key) : name_character(key);
	return poll(&input, 1, 0) > 0 ? PRESS_HANG_UP : PRESS_NONE;
}
