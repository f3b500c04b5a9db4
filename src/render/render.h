/* Turns a result into one of the output formats. */
#pragma once

#include <tacho.h>

#include "result/result.h"

struct render_options {
	size_t rows; /* the most rows of a ranking that text shows; 0 for each view's own choice */
};

struct format {
	const char *name;
	/* 0 or a negative errno. The caller checks @out for write errors. */
	int (*render)(const struct result *result, const struct render_options *options, FILE *out,
		      struct tacho_error *err);
};

extern const struct format format_text, format_json, format_csv;

/* The format called @name, or NULL with the nearest names in @err. */
const struct format *format_find(const char *name, struct tacho_error *err);
