/*
 * Slow because it has four threads for each CPU, and they spin at a barrier while the threads they
 * wait for queue behind them. The twin has one for each CPU.
 */
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>

#ifdef FIXED
#define THREADS_PER_CPU 1
#else
#define THREADS_PER_CPU 4
#endif
#define ROUNDS 40

static int thread_count;
static atomic_int arrivals;

static void *work(void *unused)
{
	for (int round = 1; round <= ROUNDS; round++) {
		arrivals++;
		while (arrivals < round * thread_count)
			;
	}
	return NULL;
}

int main(void)
{
	static pthread_t threads[CPU_SETSIZE * THREADS_PER_CPU];
	cpu_set_t cpus;

	if (sched_getaffinity(0, sizeof(cpus), &cpus) < 0)
		return 1;
	thread_count = CPU_COUNT(&cpus) * THREADS_PER_CPU;
	for (int i = 0; i < thread_count; i++)
		if (pthread_create(&threads[i], NULL, work, NULL) != 0)
			return 1;
	for (int i = 0; i < thread_count; i++)
		pthread_join(threads[i], NULL);
	printf("rounds %d\n", arrivals / thread_count);
	return 0;
}
