#include "analysis/profile/own_code.h"

#include <fnmatch.h>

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

bool function_is_runtime(const char *name)
{
	return fnmatch("@(?(<)@(std|@(core|alloc|hashbrown)::[a-z]*)::*|<@(str|[[]*)>::*|_start|__*"
		       "|"
		       "_IO_*|new_do_write|buffered_vfprintf|pthread_*|"
		       "operator @(new|delete)*|runtime.*|Interpreter|StubRoutines*)",
		       name, FNM_EXTMATCH) == 0;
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

	return function && function->linkage && !function_is_runtime(name_of(frame));
}

bool frame_own_place(const struct frame *frame, struct own_place *place)
{
	if (module_is_system(frame->module))
		return false;

	const char *symbol = name_of(frame);
	const struct source_frame *line = source_own_frame(frame_source(frame));
	bool has_line = line && line->file && line->line;

	if (has_line ? source_is_library(line->file) : !symbol || function_is_runtime(symbol))
		return false;
	place->symbol = has_line && line->function ? line->function : symbol;
	place->file = has_line ? line->file : NULL;
	place->line = has_line ? line->line : 0;
	return true;
}
