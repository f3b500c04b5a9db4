/* Each side of a queue reads its own index far more often than it gets to move it. */
#include <pthread.h>

#define TURNS 20000000

_Alignas(128) struct {
	volatile long head, tail;
} ring;

_Alignas(128) struct {
	long orders, cents;
} totals[2];

__attribute__((noinline)) void produce(void)
{
	for (long i = 0; i < TURNS; i++)
		ring.head = i;
}

__attribute__((noinline)) void *consume(void *unused)
{
	for (long i = 0; i < TURNS; i++)
		if (ring.tail + 1000 < i)
			ring.tail = i;
	return unused;
}

int main(void)
{
	pthread_t consumer;

	pthread_create(&consumer, NULL, consume, NULL);
	produce();
	return pthread_join(consumer, NULL);
}
