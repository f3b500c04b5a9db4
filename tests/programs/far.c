/* usage: far CPU NODE. Runs on CPU, with its memory on NODE, and works on an array and a global. */
#include <linux/mempolicy.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define ALL_NODES 0xfUL
#define CELLS 8192
#define CPU_NS 400000000L

struct cell {
	long key;
	volatile long visits;
};

static __attribute__((aligned(65536))) struct {
	char untouched[65536];
	long rounds;
	long total;
} summary;

static __attribute__((noinline)) void visit(struct cell *cells)
{
	for (struct cell *cell = cells; cell < cells + CELLS; cell++)
		cell->visits++;
}

static __attribute__((noinline)) void sum_up(void)
{
	for (int i = 0; i < CELLS / 8; i++)
		__atomic_fetch_add(&summary.total, 1, __ATOMIC_RELAXED);
}

static long cpu_ns(void)
{
	struct timespec time;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
	return time.tv_sec * 1000000000L + time.tv_nsec;
}

int main(int argc, char **argv)
{
	cpu_set_t cpus;

	if (argc != 3)
		return 2;

	unsigned long nodes = 1UL << strtol(argv[2], NULL, 10), others = ALL_NODES & ~nodes;

	CPU_ZERO(&cpus);
	CPU_SET(strtol(argv[1], NULL, 10), &cpus);
	if (sched_setaffinity(0, sizeof(cpus), &cpus) < 0 ||
	    syscall(SYS_set_mempolicy, MPOL_BIND, &nodes, 8 * sizeof(nodes)) < 0 ||
	    syscall(SYS_migrate_pages, 0, 8 * sizeof(nodes), &others, &nodes) < 0)
		return 1;

	struct cell *cells = calloc(CELLS, sizeof(*cells));

	for (long end = cpu_ns() + CPU_NS; cells && cpu_ns() < end; summary.rounds++) {
		visit(cells);
		sum_up();
	}
	/* Only a living process tells where its pages are, and an emulated tacho can lag. */
	sleep(1);
	return !cells;
}
