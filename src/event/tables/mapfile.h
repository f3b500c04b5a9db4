/* mapfile.csv, which in both upstream layouts leads from a CPU id to its tables. */
#pragma once

#include <stdbool.h>
#include <tacho.h>

#include "base/arena.h"
#include "base/vec.h"

#define MAPFILE_NAME "mapfile.csv"
#define TABLE_SIZE_LIMIT (64 << 20)

struct map_row {
	const char *pattern; /* for cpu_id_matches() */
	const char *version;
	const char *path; /* below the map file's directory: Intel's file, or Linux's directory */
	const char *type; /* "core", "uncore", "metrics"... */
	const char *role; /* on a hybrid CPU, "Core" or "Atom"; else empty */
};

struct map_rows VEC_OF(struct map_row);

/* Adds the rows of @text, which it cuts into their strings. */
int mapfile_parse(char *text, struct map_rows *rows, struct tacho_error *err);

/* The same for the file at @path. The strings live in @arena. */
int mapfile_read(const char *path, struct arena *arena, struct map_rows *rows,
		 struct tacho_error *err);

/* Whether @path is relative and stays below where it starts. */
bool path_stays_inside(const char *path);

/* Reads a table file whole, without its byte-order mark. The caller frees @text. */
int table_text_read(const char *path, char **text, struct tacho_error *err);
