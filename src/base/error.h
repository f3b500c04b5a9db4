/*
 * One error convention: a function that fails returns a negative errno and describes the failure
 * in its caller's struct tacho_error, which may be NULL. Messages start in lower case and have no
 * full stop.
 */
#pragma once

#include <errno.h>
#include <tacho.h>

#include "base/macros.h"

void error_describe(struct tacho_error *err, int code, const char *format, ...) PRINTF_LIKE(3, 4);
void error_describe_system(struct tacho_error *err, int code, const char *format, ...)
	PRINTF_LIKE(3, 4);

/* Adds what the user can do about the failure that @err already describes. */
void error_remedy(struct tacho_error *err, const char *format, ...) PRINTF_LIKE(2, 3);

/* Puts "context: " before the message. */
void error_context(struct tacho_error *err, const char *format, ...) PRINTF_LIKE(2, 3);

/* These are macros so that the compiler sees that their value is negative. */
#define error_with(describe, err, code, ...)                                                       \
	({                                                                                         \
		int error_code = (code);                                                           \
		describe(err, error_code, __VA_ARGS__);                                            \
		error_code > 0 ? -error_code : -EIO;                                               \
	})

/* Describes a failure, with no remedy yet, and gives -@code. */
#define error_set(err, code, ...) error_with(error_describe, err, code, __VA_ARGS__)

/* The same, with the system's text for the positive @code after the message. */
#define error_system(err, code, ...) error_with(error_describe_system, err, code, __VA_ARGS__)

#define error_errno(err, ...) error_system(err, errno, __VA_ARGS__)
#define error_no_memory(err) error_set(err, ENOMEM, "out of memory")
