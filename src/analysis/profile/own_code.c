#include "analysis/profile/own_code.h"

#include "base/text.h"

bool module_is_generated(const struct module *module)
{
	return module && text_after(module->name, "[JIT]");
}

bool module_is_system(const struct module *module)
{
	if (!module || module->path[0] != '/')
		return !module_is_generated(module);
	return strstr(module->name, ".so") &&
	       (text_after(module->path, "/usr/lib") || text_after(module->path, "/lib"));
}

/* Code that is linked into the program, but is the language's own. */
static bool is_runtime_function(const char *name)
{
	static const char *const prefixes[] = {
		"std::",       "<std::", "core::",   "<core::",	     "alloc::", "<alloc::",
		"hashbrown::", "__",	 "pthread_", "operator new", "runtime."
	};

	for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++)
		if (text_after(name, prefixes[i]))
			return true;
	return false;
}

static const char *name_of(const struct frame *frame)
{
	struct function *function = frame_function(frame);

	return function ? function_name(frame->module->binary, function) : NULL;
}

bool frame_may_be_own(const struct frame *frame)
{
	const struct function *function =
		module_is_system(frame->module) ? NULL : frame_function(frame);

	return function && function->linkage && !is_runtime_function(name_of(frame));
}

bool frame_own_place(const struct frame *frame, struct own_place *place)
{
	if (module_is_system(frame->module))
		return false;

	const char *symbol = name_of(frame);
	const struct source_frame *line = source_own_frame(frame_source(frame));
	bool has_line = line && line->file && line->line;

	if (has_line ? source_is_library(line->file) : !symbol || is_runtime_function(symbol))
		return false;
	place->symbol = has_line && line->function ? line->function : symbol;
	place->file = has_line ? line->file : NULL;
	place->line = has_line ? line->line : 0;
	return true;
}
