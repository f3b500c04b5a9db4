#include "symbol/locate/debuginfod.h"

#include <dlfcn.h>

#include "base/cleanup.h"

DEFINE_RELEASE(void, dlclose)

const struct debuginfod_absence debuginfod_absence = {
	"libdebuginfod.so.1 is not installed",
	"install libdebuginfod1 or elfutils-debuginfod-client",
};

int debuginfod_open(enum debuginfod_kind kind, const struct build_id *id)
{
	/* Loaded on request, since it brings libcurl, which would slow every start. */
	auto_release(dlclose) void *library =
		dlopen("libdebuginfod.so.1", RTLD_LAZY | RTLD_NODELETE);

	if (!library)
		return -ELIBACC;

	void *(*begin)(void) = dlsym(library, "debuginfod_begin");
	void (*end)(void *client) = dlsym(library, "debuginfod_end");
	int (*find)(void *client, const unsigned char *id, int size, char **path) =
		dlsym(library, kind == DEBUGINFOD_EXECUTABLE ? "debuginfod_find_executable" :
							       "debuginfod_find_debuginfo");
	void *client = begin && end && find ? begin() : NULL;

	if (!client)
		return -ELIBBAD;

	int fd = find(client, id->bytes, id->size, NULL);

	end(client);
	return fd;
}
