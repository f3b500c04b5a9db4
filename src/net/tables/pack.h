/* Tables in archives: tacho's packs, and the releases of both upstreams. */
#pragma once

#include "net/tables/stage.h"

/*
 * Stages the tables in the archive or directory @path, which messages call @label. Only plain
 * files with a table's name are taken, so nothing in it can lead a write out of the stage.
 */
int pack_read(struct stage *stage, const char *path, const char *label, struct tacho_error *err);

/* Writes the files @names of @root to a .tar.gz, which replaces @path once it is whole. */
int pack_write(const char *root, const struct names *names, const char *path,
	       struct tacho_error *err);
