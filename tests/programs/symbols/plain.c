/* Local and exported functions, inlined calls, and calls through the PLT. */
#include <stdio.h>
#include <stdlib.h>

static inline long mix(long number)
{
	return number * 31 ^ number >> 3;
}

__attribute__((noinline)) static long hidden(long count)
{
	long sum = 0;

	for (long i = 0; i < count; i++)
		sum = mix(sum + i);
	return sum;
}

long exported(long count);

__attribute__((noinline)) long exported(long count)
{
	return hidden(count) + hidden(count / 2);
}

int main(int argc, char **argv)
{
	printf("%ld\n", exported(strtol(argv[argc - 1], NULL, 10)));
	fflush(stdout);
	return getchar() == 0;
}
