/*
 * Counts the same work twice: staying on one CPU, and moving to another 100 times. The page faults
 * are equal, and the instructions differ only by those that ask for the moves.
 */
#include <sched.h>
#include <stdio.h>
#include <sys/mman.h>
#include <tacho.h>
#include <unistd.h>

#define STEPS 100
#define PAGES_A_STEP 10

static cpu_set_t allowed;

static void move_to_next_cpu(void)
{
	static int cpu;
	cpu_set_t next;

	do
		cpu = (cpu + 1) % CPU_SETSIZE;
	while (!CPU_ISSET(cpu, &allowed));
	CPU_ZERO(&next);
	CPU_SET(cpu, &next);
	sched_setaffinity(0, sizeof(next), &next);
}

static void measure(struct tacho_counters *counters, int moving)
{
	size_t page = (size_t)getpagesize(), size = page * STEPS * PAGES_A_STEP;
	char *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	volatile char *next = memory;

	madvise(memory, size, MADV_NOHUGEPAGE);
	tacho_counters_start(counters);
	for (int step = 0; step < STEPS; step++) {
		if (moving)
			move_to_next_cpu();
		for (int i = 0; i < PAGES_A_STEP; i++, next += page)
			*next = 1;
	}
	tacho_counters_stop(counters);
	munmap(memory, size);
}

static void print_counts(const struct tacho_counters *counters, const char *title)
{
	const struct tacho_count *count;

	puts(title);
	for (size_t i = 0; (count = tacho_counters_get(counters, i)); i++) {
		if (count->error)
			printf("  %-16s not counted: %s\n", count->event, count->error->message);
		else
			printf("  %-16s %.0f%s\n", count->event, count->value,
			       count->quality == TACHO_SCALED ? " (scaled)" : "");
	}
}

int main(void)
{
	struct tacho_counters_opts opts = { .size = sizeof(opts),
					    .events = "page-faults,instructions:u" };
	struct tacho_counters *counters;
	struct tacho_error err;

	if (tacho_counters_open(&opts, &counters, &err) < 0) {
		fprintf(stderr, "%s\n%s\n", err.message, err.remedy);
		return 1;
	}
	sched_getaffinity(0, sizeof(allowed), &allowed);
	move_to_next_cpu();
	measure(counters, 0);
	print_counts(counters, "on one CPU");
	measure(counters, 1);
	print_counts(counters, "moving 100 times");
	tacho_counters_close(counters);
	return 0;
}
