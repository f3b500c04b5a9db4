/* Readable names for the symbols of C++ and Rust. */
#pragma once

#include "base/arena.h"

/*
 * @linkage without parameters, return type, hash or symbol version, but with any "@plt". It is
 * @linkage itself if there is nothing to change or no memory.
 */
const char *demangle(struct arena *arena, const char *linkage);
