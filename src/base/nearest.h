/* The known names nearest to a mistyped one. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <tacho.h>

#define NEAREST_COUNT 3
#define NEAREST_NAME_SIZE 96

/* Start with "struct nearest nearest = { .typed = name };", then offer every known name. */
struct nearest {
	const char *typed;
	size_t count;
	struct {
		char name[NEAREST_NAME_SIZE];
		unsigned int distance;
	} best[NEAREST_COUNT];
};

void nearest_offer(struct nearest *nearest, const char *name);

/*
 * Sets the remedy to "did you mean ...?", with @prefix before each name, followed by @see_also.
 * If no name was near, @see_also stands alone.
 */
void nearest_remedy(const struct nearest *nearest, const char *prefix, const char *see_also,
		    struct tacho_error *err);
