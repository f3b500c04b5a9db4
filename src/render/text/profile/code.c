#include "render/text/profile/code.h"

#include <inttypes.h>

#include "base/figure.h"
#include "base/text.h"

#define HOT_PERCENT 10.0
#define WARM_PERCENT 1.0
#define MNEMONIC_WIDTH 6
#define TAB_WIDTH 4
#define TEXT_SIZE 1024

void cell_share(struct screen *screen, double percent)
{
	enum style style = percent >= HOT_PERCENT  ? STYLE_BAD :
			   percent >= WARM_PERCENT ? STYLE_WARNING :
						     STYLE_PLAIN;

	screen_cell(screen, style, FIT_RIGHT, SHARE_WIDTH - 1,
		    percent > 0 ? figure_percent(percent).text : NULL);
	screen_space(screen, 1);
}

const char *bracket_at(uint64_t at, uint64_t first, uint64_t last)
{
	if (at < first || at > last)
		return " ";
	if (first == last)
		return "[";
	return at == first ? "┌" : at == last ? "└" : "│";
}

void cell_address(struct screen *screen, int width, uint64_t address)
{
	char digits[17];
	int length = snprintf(digits, sizeof(digits), "%" PRIx64, address);

	screen_cell(screen, STYLE_FAINT, FIT_RIGHT, width, digits + max_of(length - width, 0));
}

/* A callee's name says more than its address. */
static const char *align(char aligned[TEXT_SIZE], const char *text, const char *target)
{
	const char *operands = strchrnul(text, ' ');
	bool is_prefix = text_after(text, "lock ") || text_after(text, "rep");

	snprintf(aligned, TEXT_SIZE, "%-*.*s%s%s", *operands && !is_prefix ? MNEMONIC_WIDTH : 0,
		 (int)(operands - text), text, target ? " " : "", target ?: operands);
	return aligned;
}

void cell_instruction(struct screen *screen, const char *text, const char *target)
{
	char aligned[TEXT_SIZE];

	screen_rest(screen, target ? STYLE_ACCENT : STYLE_PLAIN, FIT_NAME,
		    align(aligned, text, target));
}

int instruction_width(const char *text, const char *target)
{
	char aligned[TEXT_SIZE];

	return screen_text_width(align(aligned, text, target));
}

void cell_source(struct screen *screen, enum style style, const char *text)
{
	char expanded[TEXT_SIZE + TAB_WIDTH];
	size_t length = 0;

	for (; text && *text && length < TEXT_SIZE; text++) {
		size_t count = *text == '\t' ? TAB_WIDTH - length % TAB_WIDTH : 1;

		memset(expanded + length, *text == '\t' ? ' ' : *text, count);
		length += count;
	}
	expanded[length] = '\0';
	screen_rest(screen, style, FIT_LEFT, expanded);
}
