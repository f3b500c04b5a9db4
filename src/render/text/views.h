/*
 * The text form of a result. Each command has a view, which reads the result by its JSON keys, so
 * that a stored result looks the same as a fresh one. A view must survive any missing key.
 */
#pragma once

#include "render/render.h"
#include "render/text/screen.h"

void view_diagnose(struct screen *screen, const struct result *result,
		   const struct render_options *options);
void view_mem_sharing(struct screen *screen, const struct result *result,
		      const struct render_options *options);
void view_mem_misses(struct screen *screen, const struct result *result,
		     const struct render_options *options);
void view_mem_numa(struct screen *screen, const struct result *result,
		   const struct render_options *options);
void view_record(struct screen *screen, const struct result *result,
		 const struct render_options *options);
void view_doctor(struct screen *screen, const struct result *result,
		 const struct render_options *options);
void view_list(struct screen *screen, const struct result *result,
	       const struct render_options *options);
void view_stat(struct screen *screen, const struct result *result,
	       const struct render_options *options);
void view_mem_stat(struct screen *screen, const struct result *result,
		   const struct render_options *options);
void view_tables(struct screen *screen, const struct result *result,
		 const struct render_options *options);

void view_diff(struct screen *screen, const struct result *result,
	       const struct render_options *options);
void view_report(struct screen *screen, const struct result *result,
		 const struct render_options *options);
void view_annotate(struct screen *screen, const struct result *result,
		   const struct render_options *options);
void view_top(struct screen *screen, const struct result *result,
	      const struct render_options *options);
void view_pack(struct screen *screen, const struct result *result,
	       const struct render_options *options);
void view_topdown(struct screen *screen, const struct result *result,
		  const struct render_options *options);

/* Sections that several views share. Each prints nothing if its table is empty. */

/* An empty line, to stand clear of the command's output, then what ran and for how long. */
void section_run(struct screen *screen, const struct result *result);

/* The findings from index @first on. */
void section_findings(struct screen *screen, const struct result *result, size_t first);
void section_notes(struct screen *screen, const struct result *result);

/* The counters that have a value, and their metrics, in one list. */
void section_counts(struct screen *screen, const struct result *result);

/* Names the cgroup of the row at @index, if @table has several and this one's rows start there. */
void line_cgroup(struct screen *screen, const struct table *table, size_t index);

/* A table for each region and function. */
void section_regions(struct screen *screen, const struct result *result);

/* The top-down trees; a line for each if there are many. */
void section_topdown(struct screen *screen, const struct result *result,
		     const struct render_options *options);

/* Where the time went. @rows is 0 for the few that matter. */
void section_time(struct screen *screen, const struct result *result);
void section_threads(struct screen *screen, const struct result *result, size_t rows);
void section_waits(struct screen *screen, const struct result *result, size_t rows);

void section_areas(struct screen *screen, const struct result *result, size_t rows);
void section_baseline(struct screen *screen, const struct result *result);
void section_deeper(struct screen *screen, const struct result *result);

/* The first @rows rows of @event that profile_add_hottest() made, if they hold 1% or more. */
void section_hot_functions(struct screen *screen, const struct result *result, const char *title,
			   const char *event, size_t rows);
void section_hot_lines(struct screen *screen, const struct result *result, const char *title,
		       const char *event, size_t rows);

/* The first @lines contended cache lines, each with a picture and @accesses rows (0: a few). */
void section_sharing(struct screen *screen, const struct result *result, size_t lines,
		     size_t accesses);

/* A line such as "Fix: text", wrapped under its text. Nothing if @text is NULL or empty. */
void section_labelled(struct screen *screen, int indent, const char *label, const char *text);
