/* The paths of source files. */
#pragma once

#include "symbol/binary.h"

/*
 * The store's one copy of the path of @name, compiled in @directory, without "." or "dir/..".
 * @directory may be NULL. NULL if @name is, or if the path is too long.
 */
const char *source_path(struct symbols *symbols, const char *directory, const char *name);
