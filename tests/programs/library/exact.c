/* Loops of a known number of instructions, counted in the way that the argument names. */
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tacho.h>

#define FOUR "instructions:u,instructions:u,instructions:u,instructions:u"
#define READS 1000

static inline void execute(unsigned long instructions)
{
	unsigned long rounds = instructions / 2;

#if defined(__aarch64__)
	__asm__ volatile("1: subs %0, %0, #1; b.ne 1b" : "+r"(rounds) : : "cc");
#else
	__asm__ volatile("1: dec %0; jnz 1b" : "+r"(rounds) : : "cc");
#endif
}

__attribute__((noinline)) static void loop(unsigned long instructions)
{
	execute(instructions);
}

static struct tacho_counters *open_counters(const char *events, uint64_t flags)
{
	struct tacho_counters_opts opts = { sizeof(opts), events, flags | TACHO_REQUIRE_ALL };
	struct tacho_counters *counters;
	struct tacho_error err;

	if (tacho_counters_open(&opts, &counters, &err) < 0) {
		fprintf(stderr, "%s\n", err.message);
		exit(1);
	}
	return counters;
}

static void print_and_close(struct tacho_counters *counters)
{
	const struct tacho_count *count;

	for (size_t i = 0; (count = tacho_counters_get(counters, i)); i++)
		printf("{\"value\": %.0f, \"quality\": %d, \"running\": %.1f, \"fast\": %d}\n",
		       count->value, count->quality, count->running_percent, count->fast);
	tacho_counters_close(counters);
}

__attribute__((noinline)) static void region(const char *name, unsigned long instructions)
{
	tacho_region_begin(name);
	execute(instructions);
	tacho_region_end(name);
}

static void regions(void)
{
	for (int i = 0; i < 3; i++) {
		region("short", 1000);
		region("long", 20001000);
	}
}

static void migrates(void)
{
	tacho_region_begin("migrates");
	for (int i = 0; i < 20; i++) {
		cpu_set_t one = { { 1UL << i % 2 } };

		if (sched_setaffinity(0, sizeof(one), &one) < 0)
			exit(1);
		execute(5000000);
	}
	tacho_region_end("migrates");
}

/* Two stretches, so that their difference is free of each way's own cost. */
static void both_ways(void)
{
	for (unsigned long instructions = 1000; instructions < 30000000; instructions += 20000000) {
		struct tacho_counters *slow = open_counters("instructions:u", TACHO_NO_FAST_READS);
		struct tacho_counters *fast = open_counters("instructions:u", 0);

		tacho_counters_start(slow);
		tacho_counters_start(fast);
		execute(instructions);
		tacho_counters_stop(fast);
		tacho_counters_stop(slow);
		print_and_close(slow);
		print_and_close(fast);
	}
}

static void multiplexed(void)
{
	struct tacho_counters *counters = open_counters(FOUR "," FOUR "," FOUR, 0);

	execute(30000000); /* so that the counts do not start from zero */
	tacho_counters_start(counters);
	execute(200000000);
	tacho_counters_stop(counters);
	print_and_close(counters);
}

/* With the call and the loop around it. */
static void cost_of_reading(void)
{
	struct tacho_counters *counters = open_counters("instructions:u", 0);

	tacho_counters_start(counters);
	for (int i = 0; i < READS; i++)
		tacho_counters_read(counters);
	tacho_counters_stop(counters);
	printf("%.1f\n", tacho_counters_get(counters, 0)->value / READS);
	print_and_close(counters);
}

static void unmarked(void)
{
	for (volatile unsigned long instructions = 1000000; instructions <= 3000000;
	     instructions += 1000000)
		loop(instructions);
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} ways[] = {
		{ "regions", regions },	     { "migrates", migrates },
		{ "both-ways", both_ways },  { "multiplexed", multiplexed },
		{ "cost", cost_of_reading }, { "unmarked", unmarked },
	};

	for (size_t i = 0; i < sizeof(ways) / sizeof(ways[0]); i++) {
		if (strcmp(argv[argc - 1], ways[i].name) == 0) {
			ways[i].run();
			return 0;
		}
	}
	return 2;
}
