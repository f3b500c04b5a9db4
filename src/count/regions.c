/* The markers of tacho.h. They take no handle, so this is the library's only shared state. */
#include "base/error.h"
#include "base/file.h"
#include "count/guest.h"
#include "count/region_file.h"
#include "count/thread.h"
#include "host/machine.h"
#include "result/json.h"

/* Threads that end after this many are summed, so that memory stays bounded. */
#define ENDED_THREADS_LIMIT 1024

static struct {
	pthread_mutex_t lock; /* over all of this; taken before a thread's own */
	pthread_key_t key;    /* its destructor tells of a thread's end */
	bool used;	      /* by this process, and not just by the one that forked it */
	struct event_list list;
	uint64_t flags;
	char *output;		    /* the pattern of TACHO_OUTPUT, or NULL */
	char *collected;	    /* and that of a file for 'tacho stat' */
	struct tacho_error failure; /* of setting up; its code is 0 if there was none */
	struct VEC_OF(struct thread *) threads;
	size_t ended;
	struct thread *sum; /* one of @threads, or NULL */
} process = { PTHREAD_MUTEX_INITIALIZER };

static QUICK_THREAD_LOCAL struct thread *own;

/* Set within the library, in case a signal handler or a hook of malloc() calls it again. */
static QUICK_THREAD_LOCAL volatile bool busy;

static void lock_all(void)
{
	pthread_mutex_lock(&process.lock);
	vec_for_each(thread, &process.threads)
		pthread_mutex_lock(&(*thread)->lock);
}

static void unlock_all(void)
{
	vec_for_each(thread, &process.threads)
		pthread_mutex_unlock(&(*thread)->lock);
	pthread_mutex_unlock(&process.lock);
}

static void before_fork(void)
{
	if (!busy)
		lock_all();
}

static void after_fork_in_parent(void)
{
	if (!busy)
		unlock_all();
}

/* The counters and totals are the parent's, so the child starts afresh. */
static void after_fork_in_child(void)
{
	KEEP_ERRNO;

	if (busy)
		return;
	unlock_all();
	vec_for_each(thread, &process.threads)
		thread_free(*thread);
	vec_free(&process.threads);
	process.used = false;
	process.ended = 0;
	process.sum = own = NULL;
	pthread_setspecific(process.key, NULL);
}

static void add_to_sum(struct thread *thread)
{
	if (!process.sum) {
		process.sum = thread;
		thread->meter.tid = 0;
		return;
	}
	thread_merge(process.sum, thread);
	for (size_t i = process.threads.len; i-- > 0;) {
		if (process.threads.at[i] == thread) {
			process.threads.at[i] = process.threads.at[--process.threads.len];
			break;
		}
	}
	thread_free(thread);
}

static void end_thread(void *thread)
{
	KEEP_ERRNO;
	FORBID_CANCELLATION;

	busy = true;
	own = NULL;
	pthread_mutex_lock(&process.lock);
	meter_stop(&((struct thread *)thread)->meter);
	if (++process.ended > ENDED_THREADS_LIMIT)
		add_to_sum(thread);
	pthread_mutex_unlock(&process.lock);
	busy = false;
}

/* NULL if it is empty, and in a set-user-ID program. */
static const char *setting(const char *name)
{
	const char *text = secure_getenv(name);

	return text && *text ? text : NULL;
}

static bool switched_on(const char *name)
{
	return !text_equal(setting(name) ?: "0", "0");
}

static void set_up_process(void)
{
	const char *output = setting("TACHO_OUTPUT"), *collector = setting("TACHO_COLLECT");
	struct tacho_error err;

	/* First, so that its handler runs before ours in a child. */
	guest_number_thread();
	process.output = output ? region_file_anchor(output) : NULL;
	process.collected = collector ? region_file_in(collector, "%p") : NULL;
	process.flags = switched_on("TACHO_INHERIT") ? TACHO_INHERIT : 0;

	int code = pthread_key_create(&process.key, end_thread) ?:
			   pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);

	if (code) {
		error_describe_system(&process.failure, code, "cannot follow threads");
	} else if (event_list_parse(&process.list, setting("TACHO_EVENTS") ?: METER_DEFAULT_EVENTS,
				    &err) < 0) {
		error_context(&err, "TACHO_EVENTS");
		process.failure = err;
	}
}

/* Through the markers themselves, so that all of their cost is in it. */
static void calibrate(void)
{
	busy = false;
	for (int i = 0; i < METER_CALIBRATIONS; i++) {
		tacho_region_begin("");
		tacho_region_end("");
	}
	busy = true;
	thread_take_overhead(own);
}

static int add_thread(void)
{
	/* If it stays empty, 'tacho stat' knows that the process never got to exit(). */
	if (!process.used && process.collected)
		region_file_write(process.collected, "", NULL);
	process.used = true;
	if (process.failure.code)
		return -process.failure.code;
	if (vec_reserve(&process.threads, process.threads.len + 1) < 0 ||
	    !(own = thread_new(&process.list, process.flags)))
		return -ENOMEM;
	calibrate();
	process.threads.at[process.threads.len++] = own;
	return -pthread_setspecific(process.key, own);
}

static int set_up_thread(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	KEEP_ERRNO;
	FORBID_CANCELLATION;

	pthread_once(&once, set_up_process);
	pthread_mutex_lock(&process.lock);

	int status = add_thread();

	pthread_mutex_unlock(&process.lock);
	return status;
}

static inline int mark(int (*action)(struct thread *, const char *), const char *name)
{
	if (!name)
		return -EINVAL;
	if (busy)
		return -EDEADLK;
	busy = true;

	int status = (own ? 0 : set_up_thread()) ?: action(own, name);

	busy = false;
	return status;
}

/* Not inlined, so that calibrate() pays what the user does. */
__attribute__((noinline)) int tacho_region_begin(const char *name)
{
	return mark(thread_begin, name);
}

__attribute__((noinline)) int tacho_region_end(const char *name)
{
	return mark(thread_end, name);
}

static void report_threads(struct result *result)
{
	pthread_mutex_lock(&process.lock);
	result_table(result, "counters");
	if (process.used && process.failure.code)
		result_note(result, "No region was counted.", process.failure.message,
			    process.failure.remedy);
	vec_for_each(thread, &process.threads) {
		pthread_mutex_lock(&(*thread)->lock);
		thread_report(*thread, result);
		pthread_mutex_unlock(&(*thread)->lock);
	}
	pthread_mutex_unlock(&process.lock);
}

/* The totals as JSON, in a string that the caller frees; or NULL. */
static char *report(void)
{
	auto_result struct result *result = result_new("regions");
	auto_free char *text = NULL;
	size_t size;
	FILE *stream = result ? open_memstream(&text, &size) : NULL;

	if (!stream)
		return NULL;
	machine_describe(result);
	report_threads(result);

	int status = result_status(result) ?: result_write_json(result, stream);

	return fclose(stream) != 0 || status < 0 ? NULL : take_pointer(text);
}

/* To the file that @pattern names, or to @fd if that is NULL. */
static int write_report(const char *pattern, int fd, struct tacho_error *err)
{
	KEEP_ERRNO;
	FORBID_CANCELLATION;

	if (busy)
		return error_set(err, EDEADLK, "libtacho was interrupted, and is called again");
	busy = true;

	auto_free char *text = report();

	busy = false;
	if (!text)
		return error_no_memory(err);
	if (pattern)
		return region_file_write(pattern, text, err);

	int status = file_write_all(fd, text, strlen(text));

	return status < 0 ? error_system(err, -status, "cannot write the regions") : 0;
}

int tacho_regions_write(int fd, struct tacho_error *err)
{
	return write_report(NULL, fd, err);
}

static void write_file(const char *pattern)
{
	struct tacho_error err;

	if (pattern && write_report(pattern, -1, &err) < 0 && switched_on("TACHO_VERBOSE"))
		dprintf(STDERR_FILENO, "libtacho: %s\n", err.message);
}

/* Not atexit(): this runs after the program's own handlers and destructors, which may mark too. */
__attribute__((destructor(101))) static void write_at_exit(void)
{
	if (!process.used)
		return;
	write_file(process.output);
	write_file(process.collected);
}
