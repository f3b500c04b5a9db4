/* Events opened for a moment, to see what the kernel does with them. */
#pragma once

#include "event/open.h"

/* All zeroes is closed. */
struct probe {
	struct event_list list;
	struct ids fds;
};

struct probe_request {
	const char *events;
	uint64_t period; /* 0 to count; otherwise samples hold the instruction's address */
	bool whole_cpu;	 /* on one CPU, and not on this thread */
};

/* Opens each event disabled and in a group of its own. @err gets the cause alone. */
int probe_open(struct probe *probe, const struct probe_request *request, struct tacho_error *err);
void probe_close(struct probe *probe);
#define auto_probe auto_call(probe_close)

/* Whether the events can be opened: 0 or a negative errno. */
int probe_try(const struct probe_request *request, struct tacho_error *err);

/* Sends PERF_EVENT_IOC_ENABLE or PERF_EVENT_IOC_DISABLE to every event. */
void probe_switch(const struct probe *probe, unsigned long request);

struct probe_count {
	uint64_t raw, enabled_ns, running_ns;
};

/* All zeroes if it cannot be read. */
struct probe_count probe_read(int fd);
