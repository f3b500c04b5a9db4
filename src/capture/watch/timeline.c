#include "capture/watch/timeline.h"

#include <errno.h>
#include <string.h>

#include "base/cleanup.h"

#define FIRST_SLICE_WIDTH 0.01

/* Past this many distinct waits, further files and locks go unnamed. */
#define NAMED_WAITS_LIMIT 4096

struct thread_history *timeline_add_thread(struct timeline *timeline, struct task_id id)
{
	auto_free struct thread_history *thread = calloc(1, sizeof(*thread));

	if (!thread || vec_push(&timeline->threads, thread) < 0)
		return NULL;
	thread->id = id;
	return take_pointer(thread);
}

static void add_slice(struct slice *sum, const struct slice *slice)
{
	sum->run += slice->run;
	sum->runnable += slice->runnable;
	for (int kind = 0; kind < WAIT_KINDS; kind++)
		sum->blocked[kind] += slice->blocked[kind];
}

static void merge_neighbours(struct thread_history *thread)
{
	size_t odd = thread->first_slice % 2, merged = 0;

	for (size_t i = 0; i < thread->slices.len; i++) {
		struct slice slice = thread->slices.at[i];
		size_t into = (i + odd) / 2;

		thread->slices.at[i] = (struct slice){ 0 };
		add_slice(&thread->slices.at[into], &slice);
		merged = into + 1;
	}
	thread->slices.len = merged;
	thread->first_slice /= 2;
}

void timeline_advance(struct timeline *timeline, double elapsed)
{
	if (timeline->slice_width == 0)
		timeline->slice_width = FIRST_SLICE_WIDTH;
	while (elapsed / timeline->slice_width >= TIMELINE_SLICES) {
		timeline->slice_width *= 2;
		vec_for_each(thread, &timeline->threads)
			merge_neighbours(*thread);
	}
	timeline->elapsed = elapsed;
	timeline->rounds++;
}

int64_t timeline_know_wait(struct timeline *timeline, const struct wait *wait)
{
	int64_t known = intern_find(&timeline->waits, wait, sizeof(*wait));
	struct wait kept = *wait;

	if (known >= 0)
		return known;
	if (timeline->waits.items.len >= NAMED_WAITS_LIMIT)
		memset(kept.object, 0, sizeof(kept.object));
	return intern_bytes(&timeline->waits, &kept, sizeof(kept));
}

const struct wait *timeline_wait(const struct timeline *timeline, uint32_t number)
{
	return timeline->waits.items.at[number].bytes;
}

static int add_to_wait(struct thread_history *thread, uint32_t wait, double seconds)
{
	vec_for_each(total, &thread->waits) {
		if (total->wait == wait) {
			total->seconds += seconds;
			return 0;
		}
	}
	return vec_push(&thread->waits, (struct wait_total){ wait, seconds });
}

int timeline_add_look(struct timeline *timeline, struct thread_history *thread, int64_t wait,
		      double seconds, double run)
{
	size_t index = (size_t)(timeline->elapsed / timeline->slice_width);

	if (thread->slices.len == 0)
		thread->first_slice = index;
	index -= thread->first_slice;
	if (index >= thread->slices.len &&
	    !vec_extend(&thread->slices, index + 1 - thread->slices.len))
		return -ENOMEM;

	struct slice *slice = &thread->slices.at[index];

	thread->looks++;
	thread->run += run;
	slice->run += (float)run;
	if (wait == TIMELINE_RUNNABLE) {
		slice->runnable += (float)seconds;
		return 0;
	}
	slice->blocked[timeline_wait(timeline, (uint32_t)wait)->kind] += (float)seconds;
	return add_to_wait(thread, (uint32_t)wait, seconds);
}

const struct slice *thread_slice(const struct thread_history *thread, size_t index)
{
	static const struct slice empty;

	index -= thread->first_slice; /* wraps around before its life */
	return index < thread->slices.len ? &thread->slices.at[index] : &empty;
}

struct slice thread_whole_life(const struct thread_history *thread)
{
	struct slice sum = { 0 };

	vec_for_each(slice, &thread->slices)
		add_slice(&sum, slice);
	return sum;
}

double slice_seconds(const struct slice *slice)
{
	double seconds = slice->runnable;

	for (int kind = 0; kind < WAIT_KINDS; kind++)
		seconds += slice->blocked[kind];
	return seconds;
}

void timeline_free(struct timeline *timeline)
{
	vec_for_each(thread, &timeline->threads) {
		vec_free(&(*thread)->slices);
		vec_free(&(*thread)->waits);
		free(*thread);
	}
	vec_free(&timeline->threads);
	intern_free(&timeline->waits);
	free(timeline->supply.cgroup);
}
