/* usage: counted_loop TURNS. Runs exactly two instructions a turn, and stores to `watched` 100
 * times. */
#include <stdlib.h>

volatile long watched;

int main(int argc, char **argv)
{
	unsigned long turns = argc > 1 ? strtoul(argv[1], NULL, 10) : 0;

	if (turns == 0)
		return 2;
#if defined(__aarch64__)
	__asm__ volatile("1: subs %0, %0, #1; b.ne 1b" : "+r"(turns) : : "cc");
#else
	__asm__ volatile("1: dec %0; jnz 1b" : "+r"(turns) : : "cc");
#endif
	for (long i = 0; i < 100; i++)
		watched = i;
	return 0;
}
