/* The cells of a listing of code, for the text of annotate and for the browser. */
#pragma once

#include <stdint.h>

#include "render/text/screen.h"

#define SHARE_WIDTH 7

/* The share of a function from which its calls get a column. Interrupts give all a little. */
#define CALLS_COLUMN_PERCENT 2.0

/* A percentage and a space, coloured by its size; blank for none. */
void cell_share(struct screen *screen, double percent);

/* The side of a bracket from @first to @last, as it passes @at; or a space. */
const char *bracket_at(uint64_t at, uint64_t first, uint64_t last);

/* The last @width digits. */
void cell_address(struct screen *screen, int width, uint64_t address);

/* The rest of the line: the mnemonic, the operands in their column, and any @target's name. */
void cell_instruction(struct screen *screen, const char *text, const char *target);
int instruction_width(const char *text, const char *target);

/* The rest of the line, with its tabs as spaces. */
void cell_source(struct screen *screen, enum style style, const char *text);
