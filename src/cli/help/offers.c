#include "cli/help/offers.h"

#include <ctype.h>

#include "base/text.h"
#include "render/text/screen.h"

#define DESCRIPTION_SIZE 100

void offers_begin(const struct offers *offers, const char *kind)
{
	fprintf(offers->out, "%s\t%.*s\n", kind, (int)(offers->typed - offers->word), offers->word);
}

static bool needs_quoting(const char *word)
{
	while (isalnum((unsigned char)*word) || (*word && strchr("_-.:/@+", *word)))
		word++;
	return *word;
}

void offers_add(const struct offers *offers, const char *word, const char *description)
{
	struct screen screen = { .out = offers->out, .width = DESCRIPTION_SIZE };

	if (!text_after(word, offers->typed) || needs_quoting(word))
		return;
	fprintf(offers->out, "%s\t", word);
	screen_rest(&screen, STYLE_PLAIN, FIT_LEFT, description ?: "");
	screen_end_line(&screen);
}

void offers_add_any_case(const struct offers *offers, const char *name, const char *description)
{
	char lower[256];

	text_copy(lower, sizeof(lower), name);
	for (char *letter = lower; *letter; letter++)
		*letter = (char)tolower((unsigned char)*letter);
	offers_add(offers, text_after(name, offers->typed) ? name : lower, description);
}
