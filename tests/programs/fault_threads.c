/* usage: fault_threads THREADS PAGES [LINGER_MS]. Thread N, "worker-N", faults N * PAGES pages. */
#define _GNU_SOURCE
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define MOST_THREADS 64

static size_t pages;
static useconds_t linger_us;

static void move_to(size_t turn)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(turn % (size_t)sysconf(_SC_NPROCESSORS_ONLN), &set);
	sched_setaffinity(0, sizeof(set), &set);
}

static void *work(void *argument)
{
	size_t number = *(size_t *)argument, page = (size_t)getpagesize();
	size_t size = number * pages * page;
	char name[32];

	snprintf(name, sizeof(name), "worker-%zu", number);
	pthread_setname_np(pthread_self(), name);
	usleep(linger_us);

	volatile char *memory =
		mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (memory == MAP_FAILED)
		abort();
	madvise((void *)memory, size, MADV_NOHUGEPAGE);
	for (size_t i = 0; i < number * pages; i++) {
		if (i % pages == 0)
			move_to(i / pages);
		memory[i * page] = 1;
	}
	usleep(linger_us);
	return NULL;
}

int main(int argc, char **argv)
{
	pthread_t threads[MOST_THREADS];
	size_t numbers[MOST_THREADS], count = argc > 2 ? strtoul(argv[1], NULL, 10) : 0;

	if (count == 0 || count > MOST_THREADS)
		return 2;
	pages = strtoul(argv[2], NULL, 10);
	linger_us = argc > 3 ? (useconds_t)strtoul(argv[3], NULL, 10) * 1000 : 0;
	for (size_t i = 0; i < count; i++) {
		numbers[i] = i + 1;
		pthread_create(&threads[i], NULL, work, &numbers[i]);
	}
	for (size_t i = 0; i < count; i++)
		pthread_join(threads[i], NULL);
	return 0;
}
