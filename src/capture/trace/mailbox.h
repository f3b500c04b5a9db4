/* Records on their way from the tracer to tacho, in shared memory. Neither waits for the other. */
#pragma once

#include <stdatomic.h>

#include "capture/trace/tracer.h"

#define MAILBOX_SIZE (16 << 20)

struct mailbox {
	int wake_fd; /* readable when many records are waiting */
	atomic_bool stopping;
	atomic_bool out_of_memory;
	struct tracer_totals totals; /* to be read once the tracer has ended */
	_Atomic uint64_t posted, taken;
	uint8_t bytes[MAILBOX_SIZE];
};

/* NULL, with errno set, when it fails. */
struct mailbox *mailbox_new(void);
void mailbox_free(struct mailbox *mailbox);

/* Moves all of @records into it; or, for lack of room, none. */
bool mailbox_post(struct mailbox *mailbox, struct encoder *records);

/* Adds the records that are waiting to @out. */
void mailbox_take(struct mailbox *mailbox, struct encoder *out);
