/* The "./program" of the manual. It works for a moment, or with "forever" a little now and then. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static volatile unsigned long sum;

__attribute__((noinline)) void parse_line(void)
{
	for (int i = 0; i < 100000; i++)
		sum += i;
}

__attribute__((noinline)) void parse(void)
{
	for (int i = 0; i < 300000; i++) {
		void *volatile block = malloc(5000);

		free(block);
	}
	for (int i = 0; i < 200; i++)
		parse_line();
}

int main(int argc, char **argv)
{
	while (argc > 1 && strcmp(argv[1], "forever") == 0) {
		parse_line();
		usleep(2000);
	}
	parse();
	return 0;
}
