/* usage: habits HABIT MILLISECONDS... Keeps up each habit until it has used that much CPU time. */
#include <fcntl.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define STEP __attribute__((noinline))
#define BLOCKS 64

static char text[1 << 14];
static void *volatile kept;
static volatile double number = 1.1;
static int sink;

static STEP void copy_often(void)
{
	static char copy[sizeof(text)];
	volatile size_t size = sizeof(text);

	kept = memcpy(copy, text, size); /* the frequent copy */
}

static STEP void copy_seldom(void)
{
	static char copy[sizeof(text)];
	volatile size_t size = sizeof(text);

	kept = memcpy(copy, text, size); /* the rare copy */
}

static STEP void copy(void)
{
	for (int i = 0; i < 400; i++)
		copy_often();
	for (int i = 0; i < 100; i++)
		copy_seldom();
}

static STEP void allocate(void)
{
	static void *blocks[BLOCKS];

	for (size_t i = 0; i < (size_t)100 * BLOCKS; i++) {
		free(blocks[i % BLOCKS]);		       /* the release */
		blocks[i % BLOCKS] = malloc(16 + i % 97 * 32); /* the allocation */
	}
}

/* A scan and a copy, which are the library's, for one line. */
static STEP void duplicate(void)
{
	static char copy[sizeof(text)];
	const char *volatile from = text;

	for (int i = 0; i < 500; i++)
		kept = memcpy(copy, text, strlen(from)); /* the duplicate */
}

static STEP void trickle(void)
{
	for (int i = 0; i < 1000; i++)
		number = (double)write(sink, text, 1); /* the small write */
}

/* The library's frames are larger than the top of a stack. */
static STEP void format(void)
{
	char line[64];

	for (int i = 0; i < 500; i++)
		snprintf(line, sizeof(line), "%.30f", number); /* the conversion */
	kept = NULL;
}

static STEP void compute(void)
{
	for (int i = 0; i < 5000; i++)
		number = 1 + fabs(tan(number + i)) / 1e6; /* the tangent */
}

static const struct {
	const char *name;
	void (*step)(void);
} habits[] = {
	{ "copy", copy },	{ "allocate", allocate }, { "duplicate", duplicate },
	{ "trickle", trickle }, { "format", format },	  { "compute", compute },
};

static STEP void keep_up(void (*step)(void), long milliseconds)
{
	while (clock() < milliseconds * (CLOCKS_PER_SEC / 1000))
		step();
}

int main(int argc, char **argv)
{
	memset(text, 'x', sizeof(text) - 1);
	sink = open("/dev/null", O_WRONLY | O_CLOEXEC);
	for (int word = 1; word + 1 < argc; word += 2)
		for (size_t i = 0; i < sizeof(habits) / sizeof(habits[0]); i++)
			if (strcmp(argv[word], habits[i].name) == 0)
				keep_up(habits[i].step, strtol(argv[word + 1], NULL, 10));
	return sink < 0;
}
