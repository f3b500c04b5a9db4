/* Opening an event: asking for less where the kernel allows less, and explaining a refusal. */
#pragma once

#include <sys/types.h>

#include "event/event.h"

/* PERF_FORMAT_LOST, which the headers of Linux before 6.0 lack. */
#define EVENT_FORMAT_LOST (UINT64_C(1) << 4)

/* The other arguments of perf_event_open(). */
struct event_place {
	pid_t tid;
	int cpu;
	int group_fd;	     /* -1 to lead a group */
	unsigned long flags; /* close-on-exec is always added */
};

/*
 * Gives a descriptor for host/kernel.h, or the kernel's negative errno. If the kernel may not be
 * measured it measures user space alone, and sets kernel_denied. For an old kernel it drops
 * EVENT_FORMAT_LOST, build_id, mmap2 and other requests that change no count. What it had to
 * change stays in @event, so that the next place gets the same at the first attempt; a failure
 * changes nothing.
 */
int event_open(struct event *event, const struct event_place *place);

/* What event_open() would answer, without keeping or running the event: 0 or a negative errno. */
int event_try(struct event event, const struct event_place *place);

/*
 * Why event_open() gave @status, which it gives back. The message is the cause alone and does not
 * name the event, so that events refused for one reason can share a note.
 */
int event_explain(const struct event *event, const struct event_place *place, int status,
		  struct tacho_error *err);

/* Events leave so many descriptors, or a quarter of all, for output, binaries and procfs. */
#define EVENT_SPARE_DESCRIPTORS 32

/* Explains -EMFILE to a caller that needs @needed descriptors for its events, and gives it back. */
int event_explain_descriptors(size_t needed, struct tacho_error *err);

/* Describes @status, which it gives back, as a kernel older than @version. */
int event_explain_old_kernel(const char *version, int status, struct tacho_error *err);
