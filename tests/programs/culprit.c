/* usage: culprit MILLISECONDS. Spends that much CPU time, mostly in innocent(), then culprit().
 */
#include <stdlib.h>
#include <time.h>

__attribute__((noinline)) static void innocent(void)
{
	for (int i = 0; i < 3000000; i++)
		__asm__ volatile("");
}

__attribute__((noinline)) static void culprit(void)
{
	for (int i = 0; i < 1000000; i++)
		__asm__ volatile("");
}

int main(int argc, char **argv)
{
	long end = strtol(argv[1], NULL, 10) * (CLOCKS_PER_SEC / 1000);

	while (clock() < end) {
		innocent();
		culprit();
	}
	return 0;
}
