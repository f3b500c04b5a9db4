/*
 * usage: ordeal threads COUNT | forks COUNT | exec | thread-exec | daemon | stop | crash | steady
 *
 * Says "ready PID", waits for a line or the end of its input, does what is hard on a profiler, says
 * "done" and exits with 7. Each new thread or process takes PAGES page faults in touch(). "steady"
 * goes on until its input ends, and says what it finds amiss.
 */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define PAGES 4
#define STATUS 7
#define BLOCK_SIZE (1 << 20)

static volatile sig_atomic_t received;
static char *program;

static void expect(int holds, const char *what)
{
	if (holds)
		return;
	dprintf(STDOUT_FILENO, "amiss: %s (%s)\n", what, strerror(errno));
	_exit(1);
}

static inline __attribute__((always_inline)) void spin(long microseconds)
{
	for (clock_t end = clock() + microseconds; clock() < end;)
		for (int i = 0; i < 20000; i++)
			__asm__ volatile("");
}

__attribute__((noipa)) static void before(void)
{
	spin(40000);
}

__attribute__((noipa)) static int after(void)
{
	spin(60000);
	dprintf(STDOUT_FILENO, "done\n");
	return STATUS;
}

__attribute__((noipa)) static void touch(char *pages, size_t page_size)
{
	for (size_t i = 0; i < PAGES; i++)
		pages[i * page_size] = 1;
}

static void *take_faults(void *gate)
{
	size_t page_size = (size_t)getpagesize();
	char *pages = mmap(NULL, PAGES * page_size, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (gate)
		sem_wait(gate);
	touch(pages, page_size);
	munmap(pages, PAGES * page_size);
	if (gate)
		sem_post(gate);
	return NULL;
}

static void await_go(void)
{
	dprintf(STDOUT_FILENO, "ready %d\n", getpid());
	for (char typed = 0; typed != '\n' && read(STDIN_FILENO, &typed, 1) == 1;)
		continue;
}

static void run_threads(size_t count)
{
	pthread_t *threads = calloc(count + 1, sizeof(*threads));
	pthread_attr_t small;
	sem_t gate;

	prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
	sem_init(&gate, 0, 0);
	pthread_attr_init(&small);
	pthread_attr_setstacksize(&small, 256 << 10);
	for (size_t i = 0; i < count; i++)
		expect(pthread_create(&threads[i], &small, take_faults, &gate) == 0, "a thread");
	await_go();
	/* A few at a time, so as not to starve the rest of the machine. */
	for (int i = 0; i < 8; i++)
		sem_post(&gate);
	for (size_t i = 0; i < count; i++)
		pthread_join(threads[i], NULL);
	free(threads);
}

static void run_child(void)
{
	pid_t child = fork();
	int status;

	if (child == 0) {
		take_faults(NULL);
		_exit(STATUS);
	}
	expect(waitpid(child, &status, 0) == child && WEXITSTATUS(status) == STATUS, "a child");
}

static void *become_another(void *unused)
{
	execl("/proc/thread-self/exe", program, "after", NULL);
	return unused;
}

static void count_signal(int number)
{
	received++;
}

static int start_reader(void)
{
	static char block[BLOCK_SIZE];
	int ends[2];

	expect(pipe(ends) == 0, "a pipe");
	if (fork() == 0) {
		close(ends[1]);
		while (read(ends[0], block, sizeof(block)) > 0)
			continue;
		_exit(0);
	}
	close(ends[0]);
	return ends[1];
}

static void run_steadily(void)
{
	static char block[BLOCK_SIZE];
	int nothing = epoll_create1(0), reader = start_reader();
	struct epoll_event event;
	pthread_t thread;

	signal(SIGUSR1, count_signal);
	for (int sent = 1; poll(&(struct pollfd){ STDIN_FILENO, POLLIN }, 1, 0) == 0; sent++) {
		spin(500);
		expect(write(reader, block, sizeof(block)) == sizeof(block), "a whole write");
		expect(raise(SIGUSR1) == 0 && received == sent, "a signal");
		expect(pthread_create(&thread, NULL, take_faults, NULL) == 0, "a thread");
		pthread_join(thread, NULL);
		run_child();
		expect(epoll_wait(nothing, &event, 1, 2) == 0, "a whole wait");
		if (sent % 20 == 0)
			dprintf(STDOUT_FILENO, ".");
	}
	close(reader);
	wait(NULL);
}

int main(int argc, char **argv)
{
	const char *mode = argv[1];
	size_t count = argc > 2 ? strtoul(argv[2], NULL, 10) : 0;
	pthread_t thread;

	program = argv[0];
	if (strcmp(mode, "threads") == 0) {
		run_threads(count);
	} else if (strcmp(mode, "after") != 0) {
		await_go();
		before();
	}
	for (size_t i = 0; strcmp(mode, "forks") == 0 && i < count; i++)
		run_child();
	if (strcmp(mode, "steady") == 0)
		run_steadily();
	if (strcmp(mode, "exec") == 0)
		become_another(NULL);
	if (strcmp(mode, "thread-exec") == 0 &&
	    pthread_create(&thread, NULL, become_another, NULL) == 0)
		pthread_join(thread, NULL);
	if (strcmp(mode, "daemon") == 0)
		expect(daemon(1, 1) == 0, "a daemon");
	if (strcmp(mode, "stop") == 0)
		raise(SIGSTOP);
	if (strcmp(mode, "crash") == 0)
		raise(SIGKILL);
	return after();
}
