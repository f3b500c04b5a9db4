/* usage: contended CASE [TIMES]. Each case has two threads or processes fight over memory. */
#include <stdatomic.h>

#include "pair.h"

struct position {
	volatile long head;
	volatile long tail;
};

struct stats {
	long id;
	atomic_long hits;
	atomic_long misses;
};

struct settings {
	volatile long limit;
	volatile long progress;
};

struct tally {
	volatile long count;
	long spare;
};

struct server {
	const char *name;
	struct stats *stats;
};

struct bank {
	pthread_spinlock_t lock;
	volatile long audits;
};

struct account {
	pthread_mutex_t mutex;
	long balance;
};

static OWN_LINE struct position position;
static OWN_LINE struct stats stats;
static OWN_LINE struct settings settings;
static OWN_LINE struct bank bank;
static OWN_LINE volatile int counts[2];
static OWN_LINE struct tally grid[2][2];
static OWN_LINE pthread_mutex_t mutexes[2];
static OWN_LINE atomic_long total;
static OWN_LINE volatile long interleaved[128];

static OWN_LINE struct {
	char before[48];
	pthread_mutex_t mutex;
} crooked;

STEP store(void *unused, long side)
{
	REPEAT *(side ? &position.tail : &position.head) = i;
}

STEP add(void *unused, long side)
{
	REPEAT counts[side] += (int)i;
}

STEP add_in_grid(void *unused, long side)
{
	REPEAT grid[1][side].count++;
}

STEP hit(void *data, long side)
{
	struct stats *of = data;

	REPEAT of->hits++;
}

STEP miss(void *data, long side)
{
	struct stats *of = data;

	REPEAT of->misses++;
}

STEP serve(void *data, long side)
{
	const struct server *server = data;

	REPEAT
	{
		if (side)
			server->stats->misses++;
		else
			server->stats->hits++;
	}
}

STEP advance(void *unused, long side)
{
	REPEAT settings.progress++;
}

STEP check_limit(void *unused, long side)
{
	REPEAT
	{
		if (settings.limit > i)
			abort();
	}
}

STEP count(void *data, long side)
{
	struct tally *tally = data;

	REPEAT tally->count++;
}

STEP count_in_array(void *data, long side)
{
	atomic_long *slots = data;

	REPEAT slots[side]++;
}

STEP lock(void *mutex, long side)
{
	for (int i = 0; i < ROUND / 4; i++) {
		if (pthread_mutex_trylock(mutex) == 0)
			pthread_mutex_unlock(mutex);
	}
}

STEP open_account(void *data, long side)
{
	struct account *account = data;

	for (int i = 0; i < ROUND / 4; i++) {
		pthread_mutex_lock(&account->mutex);
		pthread_mutex_unlock(&account->mutex);
	}
}

STEP spin(void *unused, long side)
{
	REPEAT
	{
		pthread_spin_lock(&bank.lock);
		pthread_spin_unlock(&bank.lock);
	}
}

STEP audit(void *unused, long side)
{
	REPEAT bank.audits++;
}

STEP add_to_total(void *unused, long side)
{
	REPEAT total++;
}

STEP add_to_both(void *unused, long side)
{
	REPEAT
	{
		stats.hits++;
		stats.misses++;
	}
}

STEP stride(void *unused, long side)
{
	REPEAT
	__atomic_fetch_add(&interleaved[i * 2654435761 % 67 % 16 * 8 + side], 1, __ATOMIC_RELAXED);
}

static void *on_heap(void)
{
	return memset(aligned_alloc(128, 128), 0, 128);
}

/* One page at two addresses. */
static void run_aliased(void)
{
	int fd = memfd_create("stats", 0);

	if (ftruncate(fd, 4096) == 0)
		run_pair(hit, mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0), miss,
			 mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0), true);
}

int main(int argc, char **argv)
{
	OWN_LINE struct stats on_stack = { 0 };
	struct tally *heap = on_heap();
	void *shared = shared_memory(4096);
	struct server server = { argv[0], (struct stats *)heap };
	const struct {
		const char *name;
		step_function *first;
		void *first_data;
		step_function *second;
		void *second_data;
		bool processes;
	} cases[] = {
		{ "stores", store, NULL, store, NULL },
		{ "array", add, NULL, add, NULL },
		{ "grid", add_in_grid, NULL, add_in_grid, NULL },
		{ "atomics", hit, &stats, miss, &stats },
		{ "reader", advance, NULL, check_limit, NULL },
		{ "mutexes", lock, &mutexes[0], lock, &mutexes[1] },
		{ "spinlock", spin, NULL, audit, NULL },
		{ "heap", hit, heap, miss, heap },
		{ "heap-chain", serve, &server, serve, &server },
		{ "heap-objects", count, &heap[0], count, &heap[1] },
		{ "heap-array", count_in_array, heap, count_in_array, heap },
		{ "heap-mutexes", open_account, heap, open_account, (struct account *)heap + 1 },
		{ "stack", hit, &on_stack, miss, &on_stack },
		{ "processes", hit, shared, miss, shared, true },
		{ "interleaved", stride, NULL, stride, NULL },
		{ "counter", add_to_total, NULL, add_to_total, NULL },
		{ "two-counters", add_to_both, NULL, add_to_both, NULL },
		{ "crooked-mutex", lock, &crooked.mutex, lock, &crooked.mutex },
	};

	pthread_spin_init(&bank.lock, PTHREAD_PROCESS_PRIVATE);
	if (argc < 2)
		return 2;
	if (argc > 2)
		overlap_ns *= strtol(argv[2], NULL, 10);
	if (strcmp(argv[1], "interleaved") == 0)
		overlap_ns *= 5; /* two samples seldom meet on one of many lines */
	for (size_t i = 0; i < sizeof(cases) / sizeof(*cases); i++)
		if (strcmp(argv[1], cases[i].name) == 0)
			run_pair(cases[i].first, cases[i].first_data, cases[i].second,
				 cases[i].second_data, cases[i].processes);
	if (strcmp(argv[1], "aliased") == 0)
		run_aliased();
	return 0;
}
