#include "count/guest.h"

#include <stdatomic.h>

QUICK_THREAD_LOCAL uint64_t guest_thread;

static _Atomic uint64_t last_number;
static uint64_t last_before_fork;

static void enter_child(void)
{
	guest_thread = 0;
	last_before_fork = last_number;
}

static void watch_forks(void)
{
	pthread_atfork(NULL, NULL, enter_child);
}

uint64_t guest_number_thread(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, watch_forks);
	if (!guest_thread)
		guest_thread = ++last_number;
	return guest_thread;
}

bool guest_is_ancestor(uint64_t thread)
{
	return thread <= last_before_fork;
}

void *guest_allocate(size_t size)
{
	volatile char *memory = calloc(1, size + 1);

	for (size_t i = 0; memory && i < size; i += 1024)
		memory[i] = 0;
	if (memory)
		memory[size] = 0;
	return (void *)memory;
}
