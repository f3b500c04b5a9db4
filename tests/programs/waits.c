/* For 0.4 s, one thread sleeps with a lock, one waits for that lock, and one for a pipe. */
#include <pthread.h>
#include <unistd.h>

#define APART __attribute__((noinline))

static struct {
	long length;
	pthread_mutex_t lock;
} queue = { 0, PTHREAD_MUTEX_INITIALIZER };

static int ends[2];

APART static void *take_lock(void *unused)
{
	pthread_mutex_lock(&queue.lock); /* waits for the lock */
	queue.length++;
	pthread_mutex_unlock(&queue.lock);
	return NULL;
}

APART static void *read_pipe(void *unused)
{
	char buffer[200];

	return read(ends[0], buffer, sizeof(buffer)) == 0 ? NULL : ends;
}

APART static int nap(void)
{
	return usleep(400000) != 0;
}

int main(void)
{
	pthread_t locker, reader;

	if (pipe(ends) < 0)
		return 1;
	pthread_mutex_lock(&queue.lock);
	pthread_create(&locker, NULL, take_lock, NULL);
	pthread_create(&reader, NULL, read_pipe, NULL);

	int failed = nap();

	pthread_mutex_unlock(&queue.lock);
	close(ends[1]);
	pthread_join(locker, NULL);
	pthread_join(reader, NULL);
	return failed;
}
