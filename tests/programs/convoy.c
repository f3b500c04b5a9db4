/* usage: convoy THREADS STEPS_INSIDE STEPS_OUTSIDE SECONDS. Threads that share one mutex. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static long inside, outside;
static atomic_bool done;

static void spin(long steps)
{
	for (volatile long step = 0; step < steps; step++)
		;
}

static void *work(void *unused)
{
	while (!done) {
		pthread_mutex_lock(&lock);
		spin(inside);
		pthread_mutex_unlock(&lock);
		spin(outside);
	}
	return unused;
}

int main(int argc, char **argv)
{
	pthread_t threads[64];

	if (argc != 5)
		return 2;

	long count = strtol(argv[1], NULL, 10);

	inside = strtol(argv[2], NULL, 10);
	outside = strtol(argv[3], NULL, 10);
	for (long i = 0; i < count; i++)
		pthread_create(&threads[i], NULL, work, NULL);
	usleep((useconds_t)(strtod(argv[4], NULL) * 1e6));
	done = 1;
	for (long i = 0; i < count; i++)
		pthread_join(threads[i], NULL);
	return 0;
}
