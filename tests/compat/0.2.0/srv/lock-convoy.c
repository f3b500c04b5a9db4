/* Slow because six threads do all their work under one mutex. The twin locks only to add it up. */
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>

#define THREADS 6
#define JOBS 200
#define STEPS 300000

static pthread_mutex_t total_lock = PTHREAD_MUTEX_INITIALIZER;
static uint64_t total;

__attribute__((noinline)) static uint64_t compute(uint64_t state)
{
	for (int step = 0; step < STEPS; step++)
		state = (state ^ (state >> 31)) * 0x9e3779b97f4a7c15;
	return state >> 48;
}

static void *work(void *unused)
{
	for (uint64_t job = 1; job <= JOBS; job++) {
#ifdef FIXED
		uint64_t answer = compute(job);

		pthread_mutex_lock(&total_lock);
		total += answer;
#else
		pthread_mutex_lock(&total_lock);
		total += compute(job);
#endif
		pthread_mutex_unlock(&total_lock);
	}
	return NULL;
}

int main(void)
{
	pthread_t threads[THREADS];

	for (int i = 0; i < THREADS; i++)
		if (pthread_create(&threads[i], NULL, work, NULL) != 0)
			return 1;
	for (int i = 0; i < THREADS; i++)
		pthread_join(threads[i], NULL);
	printf("total %" PRIu64 "\n", total);
	return 0;
}
