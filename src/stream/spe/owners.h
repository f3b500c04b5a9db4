/* Which thread was on which CPU when: an SPE operation need not say whose it is. */
#pragma once

#include "stream/record.h"

/* All zeroes is an empty one. */
struct owners {
	struct map turns;     /* by CPU */
	struct map processes; /* by tid */
};

/* Learns from any record, in order of time. 0 or -ENOMEM. */
int owners_take(struct owners *owners, const struct record *record);

/* False if no record has said. Turns on @cpu before @time are forgotten. */
bool owners_on_cpu(struct owners *owners, uint64_t cpu, uint64_t time, struct record_task *task);

/* False if no record has named the thread. */
bool owners_of_thread(const struct owners *owners, int32_t tid, struct record_task *task);

void owners_free(struct owners *owners);
