/*
 * Slow because two threads each count in a field of their own, but both fields lie in one cache
 * line, which the two cores keep taking from each other. The twin gives each field a line.
 */
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>

#ifdef FIXED
#define OWN_LINE _Alignas(128)
#else
#define OWN_LINE
#endif
#define PACKETS 30000000

struct traffic {
	OWN_LINE atomic_long received;
	OWN_LINE atomic_long sent;
};

static _Alignas(128) struct traffic traffic;

static void *receive_packets(void *unused)
{
	for (int i = 0; i < PACKETS; i++)
		traffic.received++;
	return NULL;
}

static void *send_packets(void *unused)
{
	for (int i = 0; i < PACKETS; i++)
		traffic.sent++;
	return NULL;
}

int main(void)
{
	pthread_t receiver, sender;

	if (pthread_create(&receiver, NULL, receive_packets, NULL) != 0 ||
	    pthread_create(&sender, NULL, send_packets, NULL) != 0)
		return 1;
	pthread_join(receiver, NULL);
	pthread_join(sender, NULL);
	printf("packets %ld\n", traffic.received + traffic.sent);
	return 0;
}
