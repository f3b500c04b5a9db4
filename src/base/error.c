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

/* For the limits that any call may meet. */
static const char *usual_remedy(int code)
{
	switch (code) {
	case ENOSPC:
	case EDQUOT:
		return "free some space, or write elsewhere";
	case EFBIG:
		return "raise the limit on file size (ulimit -f)";
	case EMFILE:
		return "raise the limit on open files (ulimit -n)";
	case EPIPE:
		return "its reader has gone; write to a file instead";
	default:
		return "";
	}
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
	error_remedy(err, "%s", usual_remedy(code));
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
