/* Turns a result into one of the output formats. */
#pragma once

#include <tacho.h>

#include "result/result.h"

struct render_options {
	size_t rows; /* the most rows of a ranking that text shows; 0 for each view's own choice */
	const char *separator; /* between the fields of the formats that have no name */
	bool continued;	     /* an earlier part of the report has been written, with the headings */
	double call_percent; /* the least share of a call that text shows; 0 for its own choice */
	bool no_calls;
	bool whole;   /* text leaves no part of a listing out */
	bool verbose; /* the top-down nodes below their thresholds too */
	bool no_descriptions;
};

struct format {
	const char *name;
	/* 0 or a negative errno. The caller checks @out for write errors. */
	int (*render)(const struct result *result, const struct render_options *options, FILE *out,
		      struct tacho_error *err);
};

extern const struct format format_text, format_json, format_csv, format_html;
extern const struct format format_folded, format_pprof;

/* The layouts of perf stat -x and -j, for a result's counters. They have no name to find. */
extern const struct format format_perf_separated, format_perf_json;

/* The layout of toplev -x, for a result's top-down rows. */
extern const struct format format_toplev;

/* The format called @name, or NULL with the nearest names in @err. */
const struct format *format_find(const char *name, struct tacho_error *err);
