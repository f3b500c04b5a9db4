/* usage: clean CASE. Each case looks somewhat like false sharing, and is none. */
#include <semaphore.h>
#include <stdatomic.h>

#include "pair.h"

#define TURN_NS 5000000L
#define TURNS 20

static struct {
	OWN_LINE atomic_long count;
} padded[2];

/* In neighbouring lines of 64 bytes. */
static OWN_LINE struct {
	atomic_long count;
	char gap[56];
} adjacent[2];

static OWN_LINE volatile long table[8];
static OWN_LINE atomic_long neighbours[2];
static OWN_LINE volatile long halves[2][512];
static OWN_LINE atomic_int turn;
static OWN_LINE sem_t batons[2];
static _Thread_local volatile long own;

STEP count(void *data, long side)
{
	REPEAT++ *(atomic_long *)data;
}

STEP read_table(void *unused, long side)
{
	REPEAT
	{
		if (table[side * 4] > i)
			abort();
	}
}

STEP fill_half(void *unused, long side)
{
	REPEAT halves[side][i % 512]++;
}

STEP count_own(void *unused, long side)
{
	REPEAT own++;
}

STEP allocate(void *unused, long side)
{
	for (int i = 0; i < ROUND / 4; i++) {
		long *volatile block = malloc(24);

		free(block);
	}
}

/* Bit 0 of the argument is the side; with bit 1 it spins while it waits. */
static void *take_turns(void *argument)
{
	long side = *(long *)argument & 1, spins = *(long *)argument & 2;

	take_cpu(side);
	for (int i = 0; i < TURNS / 2; i++) {
		while (spins ? turn != side : sem_wait(&batons[side]) != 0)
			;
		for (long end = now_ns() + TURN_NS; now_ns() < end;)
			count(&neighbours[side], side);
		turn = !side;
		sem_post(&batons[!side]);
	}
	return NULL;
}

static void run_turns(long spins)
{
	long arguments[2] = { spins, spins | 1 };
	pthread_t thread;

	sem_init(&batons[0], 0, 1);
	sem_init(&batons[1], 0, 0);
	pthread_create(&thread, NULL, take_turns, &arguments[1]);
	take_turns(&arguments[0]);
	pthread_join(thread, NULL);
}

int main(int argc, char **argv)
{
	const char *name = argc == 2 ? argv[1] : "";

	if (strcmp(name, "padded") == 0)
		run_pair(count, &padded[0].count, count, &padded[1].count, false);
	else if (strcmp(name, "adjacent") == 0)
		run_pair(count, &adjacent[0].count, count, &adjacent[1].count, false);
	else if (strcmp(name, "read-only") == 0)
		run_pair(read_table, NULL, read_table, NULL, false);
	else if (strcmp(name, "halves") == 0)
		run_pair(fill_half, NULL, fill_half, NULL, false);
	else if (strcmp(name, "thread-local") == 0)
		run_pair(count_own, NULL, count_own, NULL, false);
	else if (strcmp(name, "malloc") == 0)
		run_pair(allocate, NULL, allocate, NULL, false);
	else if (strcmp(name, "forked") == 0)
		run_pair(count, &neighbours[0], count, &neighbours[1], true);
	else if (strcmp(name, "phases") == 0)
		run_turns(0);
	else if (strcmp(name, "spinning-phases") == 0)
		run_turns(2);
	else
		return 2;
	return 0;
}
