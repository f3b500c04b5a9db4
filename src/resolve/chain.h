/* The addresses on a sample's stack, from whichever of its fields hold them. */
#pragma once

#include "stream/record.h"

enum domain {
	DOMAIN_OTHER, /* a virtual machine's guest, or a hypervisor */
	DOMAIN_KERNEL,
	DOMAIN_USER,
};

struct link {
	uint64_t address;
	enum domain domain;
	bool returns; /* it follows a call; otherwise the code was interrupted there */
};

/* Innermost first. */
struct chain VEC_OF(struct link);

/* Where the sample itself fell. */
static inline struct link chain_start(const struct record *record)
{
	struct link link = { record->sample.ip, DOMAIN_OTHER };

	if (!(record->fields & PERF_SAMPLE_IP))
		return link;
	if (record_in_kernel(record))
		link.domain = DOMAIN_KERNEL;
	else if ((record->misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_USER)
		link.domain = DOMAIN_USER;
	return link;
}

/*
 * Replaces @chain with the sample's own address, its call chain, and the calls that the branch
 * recorder held if it was asked for a call stack. 0 or -ENOMEM.
 */
int chain_read(struct chain *chain, const struct record *record,
	       const struct perf_event_attr *attr);
