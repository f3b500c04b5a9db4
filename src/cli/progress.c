#include "cli/progress.h"

#include <signal.h>
#include <stdarg.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "render/text/screen.h"

#define FIRST_NS (400 * NS_PER_MS)
#define EVERY_NS (250 * NS_PER_MS)

/* VT100 controls. */
#define SAVE_CURSOR "\0337"
#define RESTORE_CURSOR "\0338"
#define ERASE_REST "\033[K"
#define MAKE_ROOM_BELOW "\033D\033M"
#define GIVE_BACK_LAST_ROW SAVE_CURSOR "\033[r\033[999;1H" ERASE_REST RESTORE_CURSOR

static void send_to_terminal(const char *text)
{
	file_write_all(STDERR_FILENO, text, strlen(text));
}

static void give_back(void *unused)
{
	send_to_terminal(GIVE_BACK_LAST_ROW);
}

/* Ctrl-Z hands the terminal to the shell, which must get all of it. */
static void give_back_and_stop(int number)
{
	send_to_terminal(GIVE_BACK_LAST_ROW);
	signal(number, SIG_DFL);
	raise(number);
}

/* Gives whether @from was the handler. */
static bool replace_stop_handler(sighandler_t from, sighandler_t to)
{
	struct sigaction now;

	sigaction(SIGTSTP, NULL, &now);
	if (now.sa_handler == from)
		signal(SIGTSTP, to);
	return now.sa_handler == from;
}

struct progress progress_open(void)
{
	const char *term = getenv("TERM");

	return (struct progress){
		.enabled = isatty(STDERR_FILENO) && !(term && text_equal(term, "dumb")),
		.next_ns = clock_now_ns() + FIRST_NS,
	};
}

bool progress_due(const struct progress *progress)
{
	return progress->enabled && clock_now_ns() >= progress->next_ns;
}

/* Not from the background, and not over a program that draws the screen itself. */
static bool may_draw(void)
{
	pid_t foreground = tcgetpgrp(STDERR_FILENO);
	struct termios mode;

	return (foreground <= 0 || foreground == getpgrp()) &&
	       tcgetattr(STDERR_FILENO, &mode) == 0 && (mode.c_lflag & ICANON);
}

void progress_show(struct progress *progress, const char *format, ...)
{
	char text[SCREEN_WIDTH], line[2 * SCREEN_WIDTH];
	struct winsize size = { 0 };
	va_list args;

	if (!progress->enabled)
		return;
	progress->next_ns = clock_now_ns() + EVERY_NS;
	if (!may_draw()) {
		progress_clear(progress);
		return;
	}
	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);

	ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
	if (size.ws_row > 2 && !progress->janitor.pid)
		progress->janitor = janitor_hire(give_back, NULL);
	if (size.ws_row > 2) {
		bool afresh = replace_stop_handler(SIG_DFL, give_back_and_stop) ||
			      !progress->shown || size.ws_row != progress->rows;

		snprintf(line, sizeof(line),
			 "%s" SAVE_CURSOR "\033[1;%dr\033[%d;1H%.*s" ERASE_REST RESTORE_CURSOR,
			 afresh ? MAKE_ROOM_BELOW : "", size.ws_row - 1, size.ws_row,
			 size.ws_col - 1, text);
	} else {
		snprintf(line, sizeof(line), "%s" ERASE_REST "\r", text);
	}
	send_to_terminal(line);
	progress->rows = size.ws_row;
	progress->shown = true;
}

void progress_clear(struct progress *progress)
{
	if (!progress->shown)
		return;
	replace_stop_handler(give_back_and_stop, SIG_DFL);
	send_to_terminal(progress->rows > 2 ? GIVE_BACK_LAST_ROW : ERASE_REST);
	janitor_dismiss(&progress->janitor);
	progress->shown = false;
}
