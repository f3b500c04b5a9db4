/*
 * The text form of a result. Each command has a view, which reads the result by its JSON keys, so
 * that a stored result looks the same as a fresh one. A view must survive any missing key.
 */
#pragma once

#include "render/render.h"
#include "render/text/screen.h"

/* Sections that several views share. Each prints nothing if its table is empty. */

/* The findings from index @first on. */
void section_findings(struct screen *screen, const struct result *result, size_t first);
void section_notes(struct screen *screen, const struct result *result);
