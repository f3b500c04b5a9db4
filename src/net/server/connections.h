/*
 * Limits on the number, age and memory of evhttp's connections, which libevent 2.1 lacks. Past a
 * limit the oldest goes, so clients that stall cannot lock the others out.
 */
#pragma once

#include <event2/bufferevent.h>
#include <event2/event.h>
#include <stdint.h>

#define CONNECTIONS_LIMIT 256
#define CONNECTION_SECONDS 10
#define REQUEST_BYTES_LIMIT 8192
#define UNSENT_BYTES_LIMIT (8 << 20)

struct connection {
	struct bufferevent *socket;
	uint64_t deadline_ns;
};

/* All zeroes is none. */
struct connections {
	struct connection open[CONNECTIONS_LIMIT]; /* the oldest first */
	size_t count;
};

/* For evhttp_set_bevcb(): @context is a struct connections. */
struct bufferevent *connections_add(struct event_base *base, void *context);

/* Ends those past a limit. It must not be called from a request's handler. */
void connections_sweep(struct connections *connections);

/* After evhttp_free(). */
void connections_free(struct connections *connections);
