#include "capture/function/watched.h"

#include <math.h>
#include <sys/epoll.h>

#include "base/clock.h"
#include "base/error.h"
#include "base/figure.h"

#define CALIBRATION_CALLS 32

/* Rings are locked memory and slow to map, so threads that are many or come fast get small ones. */
#define LARGE_RING ((size_t)4 << 20)
#define SMALL_RING ((size_t)256 << 10)
#define LARGE_RINGS 32
#define LARGE_RING_GAP_NS (50 * NS_PER_MS)
#define SMALL_RINGS 512

static void do_nothing(void)
{
}

static int calibrate(struct watched *watched, struct definitions *definitions,
		     struct tacho_error *err)
{
	void (*volatile call)(void) = do_nothing;
	uint64_t quickest_ns = UINT64_MAX;
	int status = probe_own_function((uintptr_t)call, &watched->own, err);

	status = status ?: definitions_add(definitions, &watched->own, 0, err);
	status = status ?:
			  probes_open(&watched->calibration, &watched->own, &watched->list, 0,
				      SMALL_RING, err);
	if (status < 0)
		return status;
	for (int i = 0; i < CALIBRATION_CALLS; i++) {
		uint64_t start = clock_now_ns();

		call();
		quickest_ns = min_of(quickest_ns, clock_now_ns() - start);
	}
	probes_finish(&watched->calibration);
	watched->call_seconds = ns_to_seconds(quickest_ns);
	return 0;
}

int watched_prepare(struct watched *watched, struct definitions *definitions, pid_t command,
		    struct tacho_error *err)
{
	watched->epoll = epoll_create1(EPOLL_CLOEXEC);
	if (watched->epoll < 0)
		return error_errno(err, "cannot wait for the probes");

	int status = calibrate(watched, definitions, err);

	vec_for_each(function, &watched->functions)
		status = status ?: definitions_add(definitions, &function->probed, 0, err);
	/*
	 * The first probe that a process hits maps a page of the kernel's, with a page fault. Let
	 * that happen before any function is counted.
	 */
	if (status == 0 && watched->start.sites.len)
		definitions_add(definitions, &watched->start, command, NULL);
	return status;
}

static void close_thread(const struct watched *watched, struct watched_thread *thread)
{
	for (size_t i = 0; i < watched->functions.len; i++)
		probes_close(&thread->probes[i]);
	free(thread);
}

/* By edge, since the ring of a thread that has ended is ready for ever. */
int watched_poll(const struct watched *watched, int fd, int key)
{
	struct epoll_event event = { EPOLLIN | EPOLLET, { .fd = key } };

	return epoll_ctl(watched->epoll, EPOLL_CTL_ADD, fd, &event) < 0 ? -errno : 0;
}

void watched_drain(struct watched *watched, pid_t tid)
{
	struct watched_thread *thread = map_pointer(&watched->threads, (uint64_t)tid);

	for (size_t i = 0; thread && i < watched->functions.len; i++)
		probes_drain(&thread->probes[i]);
}

static size_t choose_ring_size(struct watched *watched)
{
	uint64_t now = clock_now_ns(), due = max_of(watched->large_ring_due_ns, now);

	if (watched->threads.len > LARGE_RINGS || due > now + LARGE_RINGS * LARGE_RING_GAP_NS)
		return watched->threads.len <= SMALL_RINGS ? SMALL_RING : PROBES_SMALLEST_RING;
	watched->large_ring_due_ns = due + LARGE_RING_GAP_NS;
	return LARGE_RING;
}

static int open_probes(struct watched *watched, struct probes *probes,
		       const struct probed_function *function, pid_t tid, struct tacho_error *err)
{
	int status =
		probes_open(probes, function, &watched->list, tid, choose_ring_size(watched), err);

	if (status < 0)
		return status;
	status = watched_poll(watched, probes->group.fds.at[0], tid);
	return status < 0 ? error_system(err, -status, "cannot wait for the probes") : 0;
}

int watched_add(struct watched *watched, pid_t tid, struct tacho_error *err)
{
	if (map_find(&watched->threads, (uint64_t)tid))
		return 0;

	struct watched_thread *thread =
		calloc(1, sizeof(*thread) + watched->functions.len * sizeof(struct probes));
	struct map_entry *entry = thread ? map_put(&watched->threads, (uint64_t)tid) : NULL;
	int status = entry ? 0 : error_no_memory(err);

	for (size_t i = 0; status == 0 && i < watched->functions.len; i++)
		status = open_probes(watched, &thread->probes[i], &watched->functions.at[i].probed,
				     tid, err);
	if (status == 0) {
		thread->id = (struct task_id){ task_process_of(tid), tid };
		entry->pointer = thread;
	} else if (thread) {
		close_thread(watched, thread);
	}
	/* A thread whose probes were refused keeps an empty entry, so that it is tried once. */
	return status;
}

static void report_probes(struct watched *watched, struct watched_function *function,
			  struct probes *probes, struct task_id id)
{
	probes_finish(probes);
	function->calls += probes->calls.outermost;
	function->unfinished += probes->pairing.unfinished;
	function->lost_hits += probes->lost_hits;
	function->displaced |= probes->displaced;
	columns_add_notes(&probes->columns, watched->result);
	if (!probes->calls.outermost)
		return;
	columns_take_overhead(&probes->columns, &watched->calibration.calls);
	calls_add_rows(&probes->calls,
		       &(struct calls_owner){ function->probed.name, id.pid, id.tid },
		       &probes->columns, watched->result);
}

void watched_end(struct watched *watched, pid_t tid)
{
	struct watched_thread *thread = map_pointer(&watched->threads, (uint64_t)tid);

	map_remove(&watched->threads, (uint64_t)tid);
	if (!thread)
		return;
	for (size_t i = 0; i < watched->functions.len; i++)
		report_probes(watched, &watched->functions.at[i], &thread->probes[i], thread->id);
	close_thread(watched, thread);
}

static void note_gaps(const struct watched_function *function, struct result *result)
{
	const char *name = function->probed.name;

	if (function->unfinished)
		result_note(result,
			    result_printf(result, "Calls of %s that are left out: %s.", name,
					  figure_count((double)function->unfinished).text),
			    "they had not returned, were under 64 other probed calls, or left by "
			    "longjmp, an exception or, in C++ and Rust, a tail call",
			    "count the function's caller, or mark a region in the code");
	if (function->lost_hits)
		result_note(result,
			    result_printf(result, "About %s calls of %s are left out.",
					  figure_count(ceil((double)function->lost_hits / 2)).text,
					  name),
			    "they came faster than tacho could take them from the kernel",
			    "count a function that is called less often, or use 'tacho record'");
	if (function->displaced)
		result_note(
			result, result_printf(result, "Calls of %s were missed.", name),
			"its events were not on the CPU's counters all the time",
			"count fewer hardware events; on a hybrid CPU, stay on one type of core");
	if (!function->calls && !function->unfinished && !function->lost_hits &&
	    !function->displaced)
		result_note(result, result_printf(result, "No call of %s was seen.", name),
			    "it was not called during the run, or the compiler inlined it",
			    "declare it __attribute__((noinline)), or count its caller");
}

void watched_finish(struct watched *watched)
{
	struct result *result = watched->result;
	auto_vec struct ids tids = { 0 };

	map_for_each(entry, &watched->threads)
		vec_push(&tids, (int)entry->key);
	ids_sort(&tids);
	vec_for_each(tid, &tids)
		watched_end(watched, *tid);
	vec_for_each(function, &watched->functions)
		note_gaps(function, result);
	vec_for_each(row, &result_table(result, "counters")->rows)
		row_set_real(*row, "probe_seconds", watched->call_seconds);
}

void watched_free(struct watched *watched)
{
	map_for_each(entry, &watched->threads)
		if (entry->pointer)
			close_thread(watched, entry->pointer);
	map_free(&watched->threads);
	if (watched->epoll > 0)
		close(watched->epoll);
	probes_close(&watched->calibration);
	vec_for_each(function, &watched->functions)
		vec_free(&function->probed.sites);
	vec_free(&watched->functions);
	vec_free(&watched->start.sites);
	vec_free(&watched->own.sites);
	event_list_free(&watched->list);
}
