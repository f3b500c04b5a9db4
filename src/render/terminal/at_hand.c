/* Apart from the rest, since term.h takes words such as "lines" and "columns" for itself. */
#include <unistd.h>

#include "render/terminal/terminal.h"

#include <term.h>

bool terminal_is_at_hand(void)
{
	pid_t foreground = tcgetpgrp(STDIN_FILENO);
	int found = 0;

	if (!isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO) ||
	    (foreground >= 0 && foreground != getpgrp()) ||
	    setupterm(NULL, STDOUT_FILENO, &found) != 0)
		return false;

	bool moves_cursor = cursor_address;

	del_curterm(cur_term);
	return moves_cursor;
}
