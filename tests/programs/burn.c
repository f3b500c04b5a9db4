/* usage: burn MILLISECONDS [THREADS]. Says "ready", and each thread uses that much CPU time. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static long milliseconds;

static long used_milliseconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

__attribute__((noinline)) static void *burn(void *unused)
{
	while (used_milliseconds() < milliseconds)
		for (int i = 0; i < 1000000; i++)
			__asm__ volatile("");
	return NULL;
}

int main(int argc, char **argv)
{
	long others = argc > 2 ? strtol(argv[2], NULL, 10) - 1 : 0;
	pthread_t threads[others + 1];

	milliseconds = strtol(argv[1], NULL, 10);
	for (long i = 0; i < others; i++)
		pthread_create(&threads[i], NULL, burn, NULL);
	puts("ready");
	fflush(stdout);
	burn(NULL);
	for (long i = 0; i < others; i++)
		pthread_join(threads[i], NULL);
	return 0;
}
