#include "symbol/demangle.h"

#include <libiberty/demangle.h>
#include <setjmp.h>

#include "base/cleanup.h"
#include "base/text.h"

/* Templates can expand without bound. A longer name is cut. */
#define NAME_LIMIT 4096

struct name {
	char text[NAME_LIMIT];
	size_t length;
	jmp_buf full;
};

static void append(const char *piece, size_t size, void *context)
{
	struct name *name = context;

	size = min_of(size, sizeof(name->text) - name->length);
	if (size)
		memcpy(name->text + name->length, piece, size);
	name->length += size;
	/* Each back-reference can double the work, and there is no other way to stop it. */
	if (name->length == sizeof(name->text))
		longjmp(name->full, 1);
}

static bool try_scheme(__typeof__(rust_demangle_callback) *scheme, const char *mangled,
		       struct name *name)
{
	name->length = 0;
	if (setjmp(name->full))
		return true;
	return scheme(mangled, DMGL_NO_OPTS, append, name);
}

const char *demangle(struct arena *arena, const char *linkage)
{
	const char *version = strchrnul(linkage, '@');
	auto_free char *mangled = strndup(linkage, (size_t)(version - linkage));
	const char *suffix = text_equal(version, "@plt") ? version : "";
	struct name name;

	if (!mangled)
		return linkage;
	/* Rust first: its older scheme is valid C++ too. */
	if (try_scheme(rust_demangle_callback, mangled, &name) ||
	    try_scheme(cplus_demangle_v3_callback, mangled, &name))
		return arena_printf(arena, "%.*s%s", (int)name.length, name.text, suffix) ?:
											    linkage;
	return *version && !*suffix ? arena_string(arena, mangled) ?: linkage : linkage;
}
