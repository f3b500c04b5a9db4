/* cmocka, and the seeded random numbers of property tests. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/macros.h"
#include "base/map.h"

static inline uint64_t random_u64(uint64_t *seed)
{
	return hash_u64(*seed += 0x9e3779b97f4a7c15);
}

static inline uint64_t random_below(uint64_t *seed, uint64_t limit)
{
	return random_u64(seed) % limit;
}
