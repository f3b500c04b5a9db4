/*
 * Runs two workers, each on a CPU of its own, until they have been running at the same moment for
 * long enough. On a busy machine that takes longer, and shows the same.
 */
#pragma once

#include <pthread.h>
#include <sched.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define RECENT_NS 600000L
#define SETTLING_NS 1000000L /* a sample comes this often */
#define MEETING_NS 4000000L
#define PATIENCE_SECONDS 50
#define ROUND 512

#define OWN_LINE __attribute__((aligned(128)))
#define STEP static __attribute__((noinline)) void

/* Runs a statement ROUND times, counting in i. */
#define REPEAT for (long i = 0; i < ROUND; i++)

typedef void step_function(void *data, long side);

static long overlap_ns = 80000000L;

struct pair {
	struct {
		OWN_LINE volatile long time;
	} seen[2];
	OWN_LINE volatile long overlap;
};

struct worker {
	struct pair *pair;
	step_function *step;
	void *data;
	long side;
};

static inline long now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000000L + now.tv_nsec;
}

static inline void *shared_memory(size_t size)
{
	return mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
}

static inline void take_cpu(long side)
{
	cpu_set_t allowed, one;
	int cpu = -1;

	sched_getaffinity(0, sizeof(allowed), &allowed);
	for (long skipped = 0; skipped <= side && cpu < CPU_SETSIZE - 1;)
		skipped += CPU_ISSET(++cpu, &allowed) != 0;
	CPU_ZERO(&one);
	CPU_SET(cpu, &one);
	if (sched_setaffinity(0, sizeof(one), &one) < 0)
		abort();
}

/* Both wake at the same moment, which gives them a good chance to run together. */
static inline long sleep_until_meeting(long now)
{
	long meeting = (now / MEETING_NS + 1) * MEETING_NS;
	struct timespec time = { meeting / 1000000000L, meeting % 1000000000L };

	clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &time, NULL);
	return now_ns();
}

static inline void *work(void *argument)
{
	const struct worker *worker = (const struct worker *)argument;
	struct pair *pair = worker->pair;
	long woken = 0, last = 0, together_since = 0;

	take_cpu(worker->side);
	alarm(PATIENCE_SECONDS);
	while (pair->overlap < overlap_ns) {
		worker->step(worker->data, worker->side);

		long end = pair->seen[worker->side].time = now_ns();
		long other = pair->seen[!worker->side].time;

		if (end - last > RECENT_NS || end - other > RECENT_NS)
			together_since = end;
		else if (end - together_since > SETTLING_NS)
			pair->overlap = pair->overlap + (end - last) / 2;
		last = end;
		if (end - other > RECENT_NS && end - woken > RECENT_NS)
			woken = sleep_until_meeting(end);
	}
	return NULL;
}

/* Each worker calls its step with its data, and 0 or 1. */
static inline void run_pair(step_function *first, void *first_data, step_function *second,
			    void *second_data, bool processes)
{
	struct pair *pair = (struct pair *)shared_memory(sizeof(*pair));
	struct worker workers[2] = { { pair, first, first_data, 0 },
				     { pair, second, second_data, 1 } };
	pthread_t thread = 0;

	if (processes && fork() == 0)
		_exit(work(&workers[1]) != NULL);
	if (!processes)
		pthread_create(&thread, NULL, work, &workers[1]);
	work(&workers[0]);
	if (processes)
		wait(NULL);
	else
		pthread_join(thread, NULL);
}
