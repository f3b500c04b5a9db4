/*
 * usage: cut_calls coroutine | cancel | child | timer
 *
 * Makes calls that a tracer's stop cuts short, where resuming them carelessly does harm. It prints
 * "unharmed" if none was done.
 */
#define _GNU_SOURCE
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

#define SIZE (2 << 20)
#define CPU_TIME (CLOCKS_PER_SEC / 10)

static char block[SIZE];
static int ends[2];

static void start_reader(void)
{
	if (pipe(ends) == 0 && fork() == 0) {
		close(ends[1]);
		while (read(ends[0], block, SIZE) > 0)
			continue;
		_exit(0);
	}
}

static void write_much(void)
{
	for (int i = 0; i < 300; i++)
		syscall(SYS_write, ends[1], block, SIZE);
}

/* Its stack has room for what it calls, and no more; other data lies just below. */
static int run_coroutine(void)
{
	static struct {
		char neighbour[4096], stack[256];
	} memory;
	static const char untouched[sizeof(memory.neighbour)];
	ucontext_t caller, coroutine;

	start_reader();
	syscall(SYS_getpid); /* binds the symbol, which takes much stack */
	getcontext(&coroutine);
	coroutine.uc_stack = (stack_t){ .ss_sp = memory.stack, .ss_size = sizeof(memory.stack) };
	coroutine.uc_link = &caller;
	makecontext(&coroutine, write_much, 0);
	swapcontext(&caller, &coroutine);
	return memcmp(memory.neighbour, untouched, sizeof(untouched)) == 0;
}

static void count(int *const *tidied)
{
	++**tidied;
}

/* Built with -fexceptions, cancelling it unwinds its stack as C++ would. */
static void *write_for_ever(void *counter)
{
	__attribute__((cleanup(count))) int *tidied = counter;

	while (write(ends[1], block, SIZE) > 0)
		continue;
	return tidied;
}

static int run_cancel(void)
{
	int tidied = 0, started = 0;
	pthread_t writer;

	start_reader();
	for (; started < 5 && pthread_create(&writer, NULL, write_for_ever, &tidied) == 0;
	     started++) {
		for (clock_t end = clock() + CPU_TIME / 4; clock() < end;)
			usleep(1000);
		pthread_cancel(writer);
		pthread_join(writer, NULL);
	}
	return tidied == started;
}

static void end_child_soon(void)
{
	if (fork() == 0) {
		usleep(20000);
		_exit(0);
	}
}

/* A child ends while its parent waits, and then while it writes. Its SIGCHLD is ignored. */
static int run_child(void)
{
	struct epoll_event event = { .events = EPOLLIN };
	int epoll = epoll_create1(0), news[2];

	if (pipe(ends) < 0 || pipe(news) < 0 ||
	    epoll_ctl(epoll, EPOLL_CTL_ADD, news[0], &event) < 0)
		return 0;
	if (fork() == 0) {
		close(ends[1]);
		usleep(100000);
		close(news[1]);
		usleep(100000);
		while (read(ends[0], block, SIZE) > 0)
			continue;
		_exit(0);
	}
	close(news[1]);
	end_child_soon();
	if (epoll_wait(epoll, &event, 1, -1) != 1)
		return 0;
	end_child_soon();
	return write(ends[1], block, SIZE) == SIZE;
}

static volatile sig_atomic_t ticks;

static void tick(int number)
{
	if (++ticks == 5000)
		_exit(1);
}

/* A timer rings many times in the while that the whole read would take. */
static int run_timer(void)
{
	static char large[64 << 20];
	int source = open("/dev/urandom", O_RDONLY);

	signal(SIGALRM, tick);
	setitimer(ITIMER_REAL, &(struct itimerval){ { 0, 2000 }, { 0, 2000 } }, NULL);
	return read(source, large, sizeof(large)) > 0 &&
	       syscall(SYS_getrandom, large, sizeof(large), 0) > 0;
}

int main(int argc, char **argv)
{
	int unharmed = strcmp(argv[1], "coroutine") == 0 ? run_coroutine() :
		       strcmp(argv[1], "cancel") == 0	 ? run_cancel() :
		       strcmp(argv[1], "timer") == 0	 ? run_timer() :
							   run_child();

	puts(unharmed ? "unharmed" : "harmed");
	return 0;
}
