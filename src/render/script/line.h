/* One sample, written out. */
#pragma once

#include "render/script/script.h"

struct script_line {
	const struct script *script;
	FILE *out;
	const struct sample *sample;
	const struct perf_event_attr *attr;
	unsigned int fields;
	const char *trace; /* a tracepoint's fields, or what was waited on */
};

/* Whether it shows a tracepoint's fields, in whose place it writes a NUL. */
bool script_line_has_payload(const struct script_line *line);

void script_line_print(const struct script_line *line, const char *event, const struct frame *top);

/* Right-aligned in @width. A name cannot start a line, or control a terminal. */
void script_print_name(FILE *out, const char *text, int width);
