/* Slow because it polls for each reply, with a nap in between. The twin is woken by the reply. */
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <unistd.h>

#define REQUESTS 50
#define NAP_US 20000

static sem_t requests, replies;
static long served;

static void *serve(void *unused)
{
	for (int i = 0; i < REQUESTS; i++) {
		sem_wait(&requests);
		served++;
		sem_post(&replies);
	}
	return NULL;
}

static void await_reply(void)
{
#ifdef FIXED
	sem_wait(&replies);
#else
	do
		usleep(NAP_US);
	while (sem_trywait(&replies) != 0);
#endif
}

int main(void)
{
	pthread_t server;

	sem_init(&requests, 0, 0);
	sem_init(&replies, 0, 0);
	if (pthread_create(&server, NULL, serve, NULL) != 0)
		return 1;
	for (int i = 0; i < REQUESTS; i++) {
		sem_post(&requests);
		await_reply();
	}
	pthread_join(server, NULL);
	printf("served %ld\n", served);
	return 0;
}
