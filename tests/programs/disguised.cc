/* usage: disguised lambda|namesake. Code that its names alone would give to a library. */
#include <cstring>
#include <ctime>
#include <thread>

static char from[1 << 16], to[1 << 16];
static volatile size_t size = sizeof(from);
static void *volatile kept;

static bool has_time()
{
	return clock() < CLOCKS_PER_SEC / 4;
}

__attribute__((noinline)) void poll()
{
	for (int i = 0; i < 1000000; i++)
		size = size * 3;
}

int main(int argc, char **argv)
{
	if (argc > 1 && strcmp(argv[1], "lambda") == 0) {
		std::thread([] {
			for (int i = 0; i % 500 || has_time(); i++)
				kept = memcpy(to, from, size); /* the copy in a lambda */
		}).join();
	}
	while (has_time())
		poll();
}
