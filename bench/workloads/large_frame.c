/* Spends a quarter of a second below a frame of 16 KB that it never touches. */
#include <time.h>

#define APART __attribute__((noinline))

APART static void spin(void)
{
	for (volatile int i = 0; i < 1000000; i++)
		;
}

APART static void large(void)
{
	char frame[16 << 10];

	spin();
	__asm__ volatile("" : : "r"(frame) : "memory");
}

int main(void)
{
	while (clock() < CLOCKS_PER_SEC / 4)
		large();
	return 0;
}
