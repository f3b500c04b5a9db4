/* Ways of calling a function, chosen by the argument. Each call of fault() faults one page. */
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define PAGES 1024

static volatile char *fresh;
static size_t page_size;
static jmp_buf escape;
static volatile sig_atomic_t signals;

__attribute__((noinline)) static void fault(void)
{
	*__atomic_fetch_add(&fresh, page_size, __ATOMIC_RELAXED) = 1;
}

__attribute__((noinline)) static void recurse(int depth)
{
	if (depth > 1)
		recurse(depth - 1);
	fault();
	__asm__ volatile("");
}

__attribute__((noinline)) static void leap(int leaves)
{
	fault();
	if (leaves)
		longjmp(escape, 1);
	__asm__ volatile("");
}

static void *in_thread(void *unused)
{
	fault();
	return unused;
}

static void count_signal(int number)
{
	signals += number == SIGUSR1;
}

__attribute__((noinline)) static void prepare(void)
{
	volatile char stack[65536];

	for (size_t i = 0; i < sizeof(stack); i += 512)
		stack[i] = 0;
	page_size = (size_t)getpagesize();
	fresh = mmap(NULL, PAGES * page_size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS,
		     -1, 0);
	madvise((void *)fresh, PAGES * page_size, MADV_NOHUGEPAGE);
}

static void start_threads(int count)
{
	for (pthread_t thread; count--; pthread_join(thread, NULL))
		pthread_create(&thread, NULL, in_thread, NULL);
}

static void leap_about(void)
{
	for (volatile int i = 0; i < 5; i++)
		if (!setjmp(escape))
			leap(i % 2);
}

int main(int argc, char **argv)
{
	const char *way = argv[argc - 1];

	prepare();
	if (strcmp(way, "recursion") == 0) {
		recurse(100);
		recurse(10);
	} else if (strcmp(way, "longjmp") == 0) {
		leap_about();
	} else if (strcmp(way, "threads") == 0) {
		start_threads(100);
	} else if (strcmp(way, "fork") == 0) {
		signal(SIGUSR1, count_signal);
		raise(SIGUSR1);
		if (fork())
			wait(NULL);
		fault();
		return signals == 1 ? 7 : 1;
	} else if (strcmp(way, "serve") == 0) {
		for (puts("ready"), fflush(stdout); getchar() != EOF; fflush(stdout)) {
			start_threads(1);
			puts("done");
		}
	}
	return 0;
}
