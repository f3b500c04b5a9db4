/* Does for 0.3 s of CPU time what a careless tracer would disturb, and prints what went wrong. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

static volatile sig_atomic_t received;

static void count(int number)
{
	received++;
}

static long wait_briefly(void)
{
	const struct timespec moment = { 0, 1000 };
	long failed = 0;
	sigset_t never;

	sigemptyset(&never);
	sigaddset(&never, SIGUSR2);
	for (int i = 0; i < 10; i++) {
		for (int spin = 0; spin < 30000; spin++)
			__asm__ volatile("");
		failed += sigtimedwait(&never, NULL, &moment) < 0 && errno != EAGAIN;
	}
	return failed;
}

int main(void)
{
	static char block[1 << 20];
	int zero = open("/dev/zero", O_RDONLY);
	long sent = 0, interrupted = 0, short_reads = 0;

	signal(SIGUSR1, count);
	while (clock() < CLOCKS_PER_SEC * 3 / 10) {
		for (int i = 0; i < 100; i++)
			sent += raise(SIGUSR1) == 0;
		interrupted += wait_briefly();
		for (int i = 0; i < 10; i++)
			short_reads += read(zero, block, sizeof(block)) != sizeof(block);
	}
	printf("lost signals %ld, interrupted calls %ld, short reads %ld\n", sent - received,
	       interrupted, short_reads);
	return 0;
}
