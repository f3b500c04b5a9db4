#include "net/server/connections.h"

#include <event2/buffer.h>
#include <stdbool.h>

#include "base/clock.h"

/* evhttp tells no one when it is done with a connection, but it takes its callbacks away. */
static bool is_finished(const struct connection *connection)
{
	bufferevent_event_cb on_event = NULL;

	bufferevent_getcb(connection->socket, NULL, NULL, &on_event, NULL);
	return !on_event;
}

static size_t unsent(const struct connection *connection)
{
	return evbuffer_get_length(bufferevent_get_output(connection->socket));
}

static void sweep(struct connections *connections, size_t most)
{
	size_t open = 0, bytes = 0, kept = 0;
	uint64_t now = clock_now_ns();

	for (size_t i = 0; i < connections->count; i++) {
		if (!is_finished(&connections->open[i])) {
			open++;
			bytes += unsent(&connections->open[i]);
		}
	}
	for (size_t i = 0; i < connections->count; i++) {
		struct connection *connection = &connections->open[i];
		bool hoards = bytes > UNSENT_BYTES_LIMIT && unsent(connection);

		if (!is_finished(connection)) {
			if (open <= most && now < connection->deadline_ns && !hoards) {
				connections->open[kept++] = *connection;
				continue;
			}
			open--;
			bytes -= unsent(connection);
			bufferevent_trigger_event(connection->socket,
						  BEV_EVENT_READING | BEV_EVENT_TIMEOUT, 0);
		}
		bufferevent_decref(connection->socket);
	}
	connections->count = kept;
}

void connections_sweep(struct connections *connections)
{
	sweep(connections, CONNECTIONS_LIMIT);
}

struct bufferevent *connections_add(struct event_base *base, void *context)
{
	struct connections *connections = context;
	struct bufferevent *socket = bufferevent_socket_new(base, -1, 0);

	sweep(connections, CONNECTIONS_LIMIT - 1);
	if (!socket)
		return NULL;
	/* evhttp goes on reading while it answers. */
	bufferevent_setwatermark(socket, EV_READ, 0, (size_t)2 * REQUEST_BYTES_LIMIT);
	bufferevent_incref(socket);
	connections->open[connections->count++] =
		(struct connection){ socket, clock_now_ns() + CONNECTION_SECONDS * NS_PER_S };
	return socket;
}

void connections_free(struct connections *connections)
{
	while (connections->count)
		bufferevent_decref(connections->open[--connections->count].socket);
}
