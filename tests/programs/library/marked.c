/* Ways of using the markers, chosen by the argument. A failed expectation ends it with status 1. */
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <tacho.h>
#include <unistd.h>

#define expect(condition)                                                                          \
	((condition) ? (void)0 : (fprintf(stderr, "%d: %s\n", __LINE__, #condition), _exit(1)))

__attribute__((noinline, no_sanitize("address", "undefined"))) static void fault(size_t pages)
{
	size_t size = (size_t)getpagesize();
	volatile char *memory = mmap(NULL, pages * size, PROT_READ | PROT_WRITE,
				     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	madvise((void *)memory, pages * size, MADV_NOHUGEPAGE);
	for (size_t i = 0; i < pages; i++)
		memory[i * size] = 1;
	munmap((void *)memory, pages * size);
}

static void faulting_region(const char *name, size_t pages)
{
	tacho_region_begin(name);
	fault(pages);
	tacho_region_end(name);
}

static void run_threads(int count, void *(*work)(void *))
{
	for (pthread_t thread; count--; pthread_join(thread, NULL))
		expect(pthread_create(&thread, NULL, work, NULL) == 0);
}

static void nested(void)
{
	char name[16];

	tacho_region_begin("outer");
	fault(5);
	for (size_t pages = 10; pages <= 30; pages += 10) {
		strcpy(name, "inner");
		faulting_region(name, pages);
		strcpy(name, "again");
		tacho_region_begin(name);
		faulting_region(name, 1);
		tacho_region_end(name);
	}
	tacho_region_end("outer");
}

static void *fault_unmarked(void *unused)
{
	fault(1000);
	return unused;
}

static void around_threads(void)
{
	tacho_region_begin("spawn");
	run_threads(4, fault_unmarked);
	tacho_region_end("spawn");
}

static void *fault_marked(void *unused)
{
	faulting_region("brief", 1);
	return unused;
}

static void many_threads(void)
{
	int lowest_free = dup(STDIN_FILENO);

	close(lowest_free);
	run_threads(1100, fault_marked);
	expect(dup(STDIN_FILENO) == lowest_free);
}

static void forks(void)
{
	struct tacho_counters *counters;
	int status;

	expect(tacho_counters_open(NULL, &counters, NULL) == 0);
	tacho_counters_start(counters);
	faulting_region("parent", 10);
	expect(chdir("/") == 0);
	for (int i = 0; i < 3; i++) {
		if (fork() != 0)
			continue;
		expect(tacho_counters_read(counters) == -ECHILD);
		tacho_counters_close(counters);
		faulting_region("child", 20);
		exit(0);
	}
	while (wait(&status) > 0)
		expect(status == 0);
	expect(tacho_counters_stop(counters) == 0);
	tacho_counters_close(counters);
}

static void execs(void)
{
	faulting_region("before", 1);
	expect(tacho_regions_write(STDERR_FILENO, NULL) == 0);
	execlp("ls", "ls", "-l", "/proc/self/fd", NULL);
}

static void mistakes(void)
{
	struct tacho_error err;

	errno = EDOM;
	expect(tacho_region_end("stray") == -EINVAL);
	expect(tacho_region_begin(NULL) == -EINVAL);
	expect(tacho_region_begin("open") == 0);
	expect(tacho_regions_write(-1, &err) == -EBADF && err.code == EBADF);
	expect(errno == EDOM);
	faulting_region("\033[31m\"odd\"\n\xff", 1);
}

static void many_names(void)
{
	char name[16];
	int names = 0;

	do
		snprintf(name, sizeof(name), "%d", names++);
	while (tacho_region_begin(name) == 0 && tacho_region_end(name) == 0);
	expect(names == 4097 && tacho_region_begin(name) == -E2BIG);
}

static void sleeps(void)
{
	tacho_region_begin("sleeps");
	for (int i = 0; i < 50; i++)
		usleep(1000);
	tacho_region_end("sleeps");
}

static void spins(void)
{
	tacho_region_begin("spins");
	for (volatile int i = 0; i < 5000000; i++)
		continue;
	tacho_region_end("spins");
}

static void dies(void)
{
	faulting_region("lost", 1);
	_exit(0);
}

static pthread_barrier_t meeting;

static void *mark_and_stay(void *unused)
{
	faulting_region("neighbour", 1);
	pthread_barrier_wait(&meeting);
	pthread_barrier_wait(&meeting);
	return unused;
}

/* Another thread's counters get the numbers, and read just like the old ones. */
static void reuses_for_counters(void)
{
	pthread_t thread;

	faulting_region("before", 1);
	for (int fd = STDERR_FILENO + 1; fd < 64; fd++)
		close(fd);
	pthread_barrier_init(&meeting, NULL, 2);
	pthread_create(&thread, NULL, mark_and_stay, NULL);
	pthread_barrier_wait(&meeting);
	faulting_region("after", 1);
	pthread_barrier_wait(&meeting);
	pthread_join(thread, NULL);
}

/* The library must neither go on reading the program's file, nor close it. */
static void reuses_beside_handle(void)
{
	struct tacho_counters_opts opts = { .size = sizeof(opts), .events = "faults" };
	struct tacho_counters *counters;
	int fd = dup(STDERR_FILENO);

	close(fd);
	if (tacho_counters_open(&opts, &counters, NULL) < 0 || close(fd) < 0 ||
	    open("/proc/self/exe", O_RDONLY) != fd || tacho_counters_start(counters) == 0)
		_exit(3);

	off_t place = lseek(fd, 0, SEEK_CUR);

	tacho_counters_start(counters);
	tacho_counters_close(counters);
	if (lseek(fd, 0, SEEK_CUR) != place)
		_exit(4);
}

static void reuses_descriptors(void)
{
	faulting_region("before", 1);
	for (int fd = STDERR_FILENO + 1; fd < 64; fd++)
		close(fd);
	for (int fd = STDERR_FILENO + 1; fd < 64; fd++)
		open("/dev/zero", O_RDONLY);
	tacho_region_begin("after");
	tacho_region_end("after");
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} ways[] = {
		{ "nested", nested },
		{ "around-threads", around_threads },
		{ "many-threads", many_threads },
		{ "forks", forks },
		{ "execs", execs },
		{ "mistakes", mistakes },
		{ "many-names", many_names },
		{ "sleeps", sleeps },
		{ "spins", spins },
		{ "dies", dies },
		{ "reuses-descriptors", reuses_descriptors },
		{ "reuses-for-counters", reuses_for_counters },
		{ "reuses-beside-handle", reuses_beside_handle },
	};

	fault(1);
	for (size_t i = 0; i < sizeof(ways) / sizeof(ways[0]); i++) {
		if (strcmp(argv[argc - 1], ways[i].name) == 0) {
			ways[i].run();
			return 0;
		}
	}
	return 2;
}
