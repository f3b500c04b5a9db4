/* The paths of source files. */
#pragma once

#include "symbol/binary.h"

/*
 * The store's one copy of the path of @name, which @binary compiled in @directory, without "." or
 * "dir/..". @directory may be NULL. NULL if @name is, or if the path is too long.
 */
const char *source_path(struct binary *binary, const char *directory, const char *name);

/*
 * The packed copy of @file, or the one under --symfs, or the file itself. Or a negative errno.
 * @file is from source_path().
 */
int source_open(struct symbols *symbols, const char *file);
