/*
 * Terminal descriptions for a machine that has none for $TERM. This takes the place of ncurses's
 * own list of fallbacks, which Debian leaves empty.
 */
#include "base/macros.h"
#include "base/text.h"
#include "static.h"

#define NCURSES_INTERNALS
#include <term.h>

EMBED(terminfo_dumb, TERMINFO_FOLDER "/d/dumb");
EMBED(terminfo_linux, TERMINFO_FOLDER "/l/linux");
EMBED(terminfo_rxvt, TERMINFO_FOLDER "/r/rxvt");
EMBED(terminfo_screen, TERMINFO_FOLDER "/s/screen");
EMBED(terminfo_tmux, TERMINFO_FOLDER "/t/tmux");
EMBED(terminfo_vt100, TERMINFO_FOLDER "/v/vt100");
EMBED(terminfo_xterm, TERMINFO_FOLDER "/x/xterm");

static const struct family {
	const char *prefix;
	const char *start, *end;
} families[] = {
	{ "dumb", terminfo_dumb, terminfo_dumb_end },
	{ "unknown", terminfo_dumb, terminfo_dumb_end },
	{ "linux", terminfo_linux, terminfo_linux_end },
	{ "rxvt", terminfo_rxvt, terminfo_rxvt_end },
	{ "screen", terminfo_screen, terminfo_screen_end },
	{ "tmux", terminfo_tmux, terminfo_tmux_end },
	{ "vt", terminfo_vt100, terminfo_vt100_end },
	{ "", terminfo_xterm, terminfo_xterm_end }, /* which newer terminals imitate */
};

const TERMTYPE2 *_nc_fallback2(const char *name);

const TERMTYPE2 *_nc_fallback2(const char *name)
{
	static TERMTYPE2 descriptions[ARRAY_SIZE(families)];
	size_t i = 0;

	while (!text_after(name, families[i].prefix))
		i++;
	if (!descriptions[i].term_names &&
	    _nc_read_termtype(&descriptions[i], (char *)families[i].start,
			      (int)(families[i].end - families[i].start)) != 1)
		return NULL;
	return &descriptions[i];
}
