#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

PRINTF_LIKE(3, 0)
static void describe(struct tacho_error *err, int code, const char *format, va_list args)
{
	err->code = code;
	err->remedy[0] = '\0';
	vsnprintf(err->message, sizeof(err->message), format, args);
}

static void append_reason(struct tacho_error *err, const char *reason)
{
	size_t used = strlen(err->message);

	snprintf(err->message + used, sizeof(err->message) - used, ": %.*s",
		 (int)(sizeof(err->message) - used), reason);
}

void error_describe(struct tacho_error *err, int code, const char *format, ...)
{
	va_list args;

	if (!err)
		return;
	va_start(args, format);
	describe(err, code, format, args);
	va_end(args);
}

void error_describe_system(struct tacho_error *err, int code, const char *format, ...)
{
	char text[128];
	va_list args;

	if (!err)
		return;
	va_start(args, format);
	describe(err, code, format, args);
	va_end(args);
	append_reason(err, strerror_r(code, text, sizeof(text)));
}

void error_remedy(struct tacho_error *err, const char *format, ...)
{
	va_list args;

	if (!err)
		return;
	va_start(args, format);
	vsnprintf(err->remedy, sizeof(err->remedy), format, args);
	va_end(args);
}

void error_context(struct tacho_error *err, const char *format, ...)
{
	char reason[sizeof(err->message)];
	va_list args;

	if (!err)
		return;
	memcpy(reason, err->message, sizeof(reason));
	va_start(args, format);
	vsnprintf(err->message, sizeof(err->message), format, args);
	va_end(args);
	append_reason(err, reason);
}
