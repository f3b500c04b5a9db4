/* The rows of the doctor's "checks". */
#pragma once

#include <tacho.h>

#include "result/result.h"

enum check_status {
	CHECK_OK,
	CHECK_LIMITED,
	CHECK_MISSING,
};

struct check {
	const char *name; /* stable, for programs */
	const char *title;
	const char *enables;
};

/* @found is the state in a few words. @why, unless NULL, holds the cause and the remedy. */
void check_add(struct result *result, const struct check *check, enum check_status status,
	       const char *found, const struct tacho_error *why);

/* hardware.c */
void check_hardware(struct result *result);
