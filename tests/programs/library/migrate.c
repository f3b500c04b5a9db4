/*
 * Eight threads, of which the Nth faults 100 * N pages in each of three calls of touch(), moving to
 * another CPU every few pages. Each prints its thread id and its pages a call.
 */
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <sys/mman.h>
#include <tacho.h>
#include <unistd.h>

#define THREADS 8
#define CALLS 3
#define PAGES_A_CPU 50

/* A sanitizer would fault pages of its own. */
#define WORKLOAD __attribute__((noinline, no_sanitize("address", "undefined")))

static cpu_set_t allowed;
static size_t page_size;

WORKLOAD static void move_on(int *cpu)
{
	cpu_set_t one;

	do
		*cpu = (*cpu + 1) % CPU_SETSIZE;
	while (!CPU_ISSET(*cpu, &allowed));
	CPU_ZERO(&one);
	CPU_SET(*cpu, &one);
	sched_setaffinity(0, sizeof(one), &one);
}

WORKLOAD static void touch(volatile char *memory, size_t pages, int *cpu)
{
	for (size_t i = 0; i < pages; i++) {
		if (i % PAGES_A_CPU == 0)
			move_on(cpu);
		memory[i * page_size] = 1;
	}
}

/* So that the stack and the code have had their own faults. */
WORKLOAD static void warm_up(int *cpu)
{
	volatile char stack[16384];

	for (size_t i = 0; i < sizeof(stack); i += 512)
		stack[i] = 0;
	move_on(cpu);
}

static void *work(void *argument)
{
	size_t pages = *(size_t *)argument;
	int cpu = 0;

	warm_up(&cpu);
	for (int call = 0; call < CALLS; call++) {
		char *memory = mmap(NULL, pages * page_size, PROT_READ | PROT_WRITE,
				    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

		madvise(memory, pages * page_size, MADV_NOHUGEPAGE);
		tacho_region_begin("touch");
		touch(memory, pages, &cpu);
		tacho_region_end("touch");
		munmap(memory, pages * page_size);
	}
	printf("%d %zu\n", gettid(), pages);
	return NULL;
}

int main(void)
{
	pthread_t threads[THREADS];
	size_t pages[THREADS];

	page_size = (size_t)getpagesize();
	sched_getaffinity(0, sizeof(allowed), &allowed);
	for (size_t i = 0; i < THREADS; i++) {
		pages[i] = 100 * (i + 1);
		pthread_create(&threads[i], NULL, work, &pages[i]);
	}
	for (size_t i = 0; i < THREADS; i++)
		pthread_join(threads[i], NULL);
	return 0;
}
