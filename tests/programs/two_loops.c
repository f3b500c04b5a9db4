/* usage: two_loops MILLIONS. On a new thread, first() runs thrice the instructions of second(). */
#include <pthread.h>
#include <stdlib.h>

#define LOOP(name, turns)                                                                          \
	__attribute__((noinline)) static void name(void)                                           \
	{                                                                                          \
		for (long i = 0; i < (turns); i++)                                                 \
			__asm__ volatile("");                                                      \
	}

LOOP(first, 15000000)
LOOP(second, 5000000)

static void *work(void *millions)
{
	for (long done = 0; done < strtol(millions, NULL, 10); done += 20) {
		first();
		second();
	}
	return NULL;
}

int main(int argc, char **argv)
{
	pthread_t thread;

	pthread_create(&thread, NULL, work, argv[1]);
	return pthread_join(thread, NULL);
}
