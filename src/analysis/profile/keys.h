/* What the rows of a profile can be told apart by. */
#pragma once

#include <stddef.h>
#include <tacho.h>

enum profile_key {
	PROFILE_COMM,
	PROFILE_PID,
	PROFILE_TID,
	PROFILE_DSO,
	PROFILE_SYMBOL,
	PROFILE_SRCLINE,
	PROFILE_CPU,
	PROFILE_WAIT,
	PROFILE_SRCFILE,
	PROFILE_KEY_COUNT,
};

#define KEY_BIT(key) (1U << (key))
#define LINE_KEYS (KEY_BIT(PROFILE_SRCLINE) | KEY_BIT(PROFILE_SRCFILE))

/* Sort keys, each at most once, in the order of their columns. */
struct profile_keys {
	size_t count;
	enum profile_key at[PROFILE_KEY_COUNT];
};

/* Adds the keys of a list such as "comm,symbol". */
int profile_keys_parse(struct profile_keys *keys, const char *text, struct tacho_error *err);

unsigned int profile_keys_bits(const struct profile_keys *keys);
