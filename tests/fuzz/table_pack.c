/* An archive of tables, unpacked beside a cache that must stay empty. */
#include "base/destination.h"
#include "fuzz.h"
#include "net/tables/pack.h"

static char home[] = "/tmp/tacho-fuzz-XXXXXX";

static void remove_home(void)
{
	destination_remove_tree(home);
}

static bool is_empty(const char *path)
{
	auto_closedir DIR *directory = opendir(path);
	int entries = 0;

	while (directory && readdir(directory))
		entries++;
	return entries == 2;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static bool has_home;
	auto_stage struct stage stage = { .lock = -1 };
	struct tacho_error err;

	if (!has_home &&
	    (!mkdtemp(home) || setenv("XDG_CACHE_HOME", home, 1) || atexit(remove_home)))
		abort();
	has_home = true;
	if (stage_open(&stage, &err) < 0)
		abort();
	pack_read(&stage, fuzz_file(data, size), "input", &err);
	if (!is_empty(stage.cache))
		abort();
	return 0;
}
