/* usage: shares MILLISECONDS. Spends that CPU time in three functions, as 6 to 3 to 1. */
#include <stdlib.h>
#include <time.h>

#define SPINS(name, parts)                                                                         \
	__attribute__((noinline)) static void name(void)                                           \
	{                                                                                          \
		double sum = 0;                                                                    \
                                                                                                   \
		for (int i = 0; i < 10000 * (parts); i++)                                          \
			sum = sum / 3 + i;                                                         \
		result = sum;                                                                      \
	}

static volatile double result;

SPINS(six, 6)
SPINS(three, 3)
SPINS(one, 1)

int main(int argc, char **argv)
{
	while (clock() < strtol(argv[1], NULL, 10) * (CLOCKS_PER_SEC / 1000)) {
		six();
		three();
		one();
	}
	return 0;
}
