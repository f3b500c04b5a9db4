/* usage: stacks SHAPE ROUNDS. Spends its time in leaf(), under callers of that shape. */
#include <alloca.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>

#define APART __attribute__((noinline))
/* After a call, keeps it from becoming a jump. */
#define KEEP(pointer) __asm__ volatile("" : : "r"(pointer) : "memory")

APART static void leaf(void)
{
	for (int i = 0; i < 20000; i++)
		KEEP(i);
}

APART static void often(void)
{
	for (int i = 0; i < 100; i++)
		leaf();
}

APART static void seldom(void)
{
	for (int i = 0; i < 10; i++)
		leaf();
}

APART static void callers(void)
{
	often();
	seldom();
	KEEP(0);
}

APART static void large(void)
{
	char frame[16 << 10];

	often();
	KEEP(frame);
}

APART static void huge(void)
{
	char frame[80 << 10];

	often();
	KEEP(frame);
}

// NOLINTNEXTLINE(misc-no-recursion)
APART static void descend(size_t depth)
{
	char *varying = alloca(depth);

	if (depth)
		descend(depth - 1);
	else
		often();
	KEEP(varying);
}

APART static void deep(void)
{
	descend(200);
	KEEP(0);
}

static void handler(int number)
{
	often();
	KEEP(0);
}

APART static void signalled(void)
{
	signal(SIGUSR1, handler);
	raise(SIGUSR1);
	KEEP(0);
}

/* Its time goes to the PLT, the C library and the vDSO. */
APART static void library(void)
{
	struct timespec now;

	for (int i = 0; i < 20000; i++)
		clock_gettime(CLOCK_MONOTONIC, &now);
}

/* Code without unwind rules that keeps a frame pointer, and calls its argument. */
APART static void generated(void)
{
#ifdef __x86_64__
	static const unsigned char code[] = { 0x55, 0x48, 0x89, 0xe5, 0xff, 0xd7, 0x5d, 0xc3 };
#else
	static const unsigned int code[] = { 0xa9be7bfd, 0x910003fd, 0xd63f0000, 0xa8c27bfd,
					     0xd65f03c0 };
#endif
	static char *page;

	if (!page) {
		page = mmap(NULL, sizeof(code), PROT_READ | PROT_WRITE | PROT_EXEC,
			    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
		memcpy(page, code, sizeof(code));
		__builtin___clear_cache(page, page + sizeof(code));
	}
	((void (*)(void (*)(void)))page)(often);
	KEEP(__builtin_frame_address(0)); /* on arm64, the way back needs its caller's too */
}

static const struct {
	const char *name;
	void (*run)(void);
} shapes[] = {
	{ "callers", callers },	    { "large", large },	    { "huge", huge },
	{ "deep", deep },	    { "library", library }, { "signalled", signalled },
	{ "generated", generated },
};

APART static void *work(void *arguments)
{
	char **argv = arguments;

	for (long round = strtol(argv[2], NULL, 10); round > 0; round--)
		for (size_t i = 0; i < sizeof(shapes) / sizeof(shapes[0]); i++)
			if (strstr(argv[1], shapes[i].name))
				shapes[i].run();
	return NULL;
}

int main(int argc, char **argv)
{
	pthread_t thread;

	if (!strstr(argv[1], "thread"))
		return work(argv) != NULL;
	pthread_create(&thread, NULL, work, argv);
	return pthread_join(thread, NULL);
}
