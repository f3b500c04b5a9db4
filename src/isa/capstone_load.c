/* Linking Capstone would add 2 ms to every start. */
#include <dlfcn.h>

#include "isa/capstone.h"

#define QUOTED(number) #number
#define LIBRARY_NAME(major) "libcapstone.so." QUOTED(major)

bool capstone_load(struct capstone_calls *calls)
{
	void *library = dlopen(LIBRARY_NAME(CS_API_MAJOR), RTLD_LAZY | RTLD_NODELETE);

	if (!library)
		return false;
	*calls = (struct capstone_calls){
		dlsym(library, "cs_open"), dlsym(library, "cs_option"), dlsym(library, "cs_disasm"),
		dlsym(library, "cs_free"), dlsym(library, "cs_close"),
	};
	dlclose(library);
	return calls->open && calls->option && calls->disassemble && calls->release && calls->close;
}
