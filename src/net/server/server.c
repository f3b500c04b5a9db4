#include "net/server/server.h"

#include <event2/buffer.h>
#include <event2/listener.h>
#include <signal.h>

#include "base/cleanup.h"
#include "base/clock.h"
#include "base/error.h"
#include "net/server/connections.h"
#include "net/server/pages.h"

#define HTTP_MISDIRECTED 421

enum priority {
	PRIORITY_COUNTING,
	PRIORITY_CLIENTS, /* libevent's default: the middle one */
	PRIORITIES,
};

struct server {
	const struct server_task *task;
	bool checks_host;
	struct event_base *base;
	struct evhttp *http;
	struct evconnlistener *listener;
	struct event *timer, *signals, *sweeper;
	struct connections connections;
};

/* A web page can reach a loopback port through a name of its own, and then sends that name. */
static bool has_good_host(const struct server *server, struct evhttp_request *request)
{
	const char *host = evhttp_find_header(evhttp_request_get_input_headers(request), "Host");
	struct address asked;

	return !server->checks_host ||
	       (host && address_parse(host, &asked) == 0 && address_is_loopback(&asked));
}

static struct reply write_reply(const struct server *server, struct evhttp_request *request,
				FILE *out)
{
	if (!(evhttp_request_get_command(request) & (EVHTTP_REQ_GET | EVHTTP_REQ_HEAD))) {
		evhttp_add_header(evhttp_request_get_output_headers(request), "Allow", "GET, HEAD");
		return pages_plain(HTTP_BADMETHOD, "this server is read-only", out);
	}
	if (!has_good_host(server, request))
		return pages_plain(HTTP_MISDIRECTED,
				   "the Host header must be localhost or a loopback address", out);
	return pages_answer(server->task->board, evhttp_request_get_evhttp_uri(request), out);
}

static void on_request(struct evhttp_request *request, void *context)
{
	struct evkeyvalq *headers = evhttp_request_get_output_headers(request);
	auto_free char *body = NULL;
	size_t size = 0;
	FILE *out = open_memstream(&body, &size);
	struct reply reply = out ? write_reply(context, request, out) : (struct reply){ 0 };

	if (!out || fclose(out) != 0 ||
	    (evhttp_request_get_command(request) != EVHTTP_REQ_HEAD &&
	     evbuffer_add(evhttp_request_get_output_buffer(request), body, size) < 0)) {
		evhttp_send_error(request, HTTP_INTERNAL, NULL);
		return;
	}
	evhttp_add_header(headers, "Content-Type", reply.content_type);
	evhttp_add_header(headers, "Cache-Control", "no-store");
	evhttp_add_header(headers, "X-Content-Type-Options", "nosniff");
	evhttp_add_header(headers, "Content-Security-Policy", "frame-ancestors 'none'");
	/* One request to a connection, so its deadline is the request's. */
	evhttp_remove_header(evhttp_request_get_input_headers(request), "Connection");
	evhttp_add_header(headers, "Connection", "close");
	evhttp_send_reply(request, reply.status,
			  reply.status == HTTP_MISDIRECTED ? "Misdirected Request" : NULL, NULL);
}

static void on_wake(evutil_socket_t fd, short what, void *context)
{
	struct server *server = context;
	uint64_t wait_ns = server->task->wake(server->task->context);
	struct timespec wait = ns_to_timespec(wait_ns + NS_PER_US);

	event_base_update_cache_time(server->base);
	if (wait_ns == SERVER_STOP)
		event_base_loopbreak(server->base);
	else
		event_add(server->timer, &(struct timeval){ wait.tv_sec, wait.tv_nsec / 1000 });
}

static void on_sweep(evutil_socket_t fd, short what, void *context)
{
	struct server *server = context;

	connections_sweep(&server->connections);
	evconnlistener_enable(server->listener);
}

/* Out of descriptors, the socket would stay readable and the loop would spin. */
static void on_accept_error(struct evconnlistener *listener, void *context)
{
	evconnlistener_disable(listener);
}

static void server_free(struct server *server)
{
	struct event *events[] = { server->timer, server->signals, server->sweeper };

	if (server->http)
		evhttp_free(server->http);
	connections_free(&server->connections);
	for (size_t i = 0; i < ARRAY_SIZE(events); i++)
		if (events[i])
			event_free(events[i]);
	if (server->base)
		event_base_free(server->base);
}

/* After each client's turn the loop looks whether it is time to count. */
static bool open_loop(struct server *server)
{
	struct event_config *config = event_config_new();

	if (!config)
		return false;
	event_config_set_flag(config, EVENT_BASE_FLAG_PRECISE_TIMER);
	event_config_set_max_dispatch_interval(config, NULL, 1, PRIORITY_CLIENTS);
	server->base = event_base_new_with_config(config);
	event_config_free(config);
	if (!server->base || event_base_priority_init(server->base, PRIORITIES) < 0)
		return false;
	server->timer = evtimer_new(server->base, on_wake, server);
	server->signals = event_new(server->base, server->task->wake_fd, EV_READ | EV_PERSIST,
				    on_wake, server);
	server->sweeper = event_new(server->base, -1, EV_PERSIST, on_sweep, server);
	return server->timer && server->signals && server->sweeper &&
	       event_priority_set(server->timer, PRIORITY_COUNTING) == 0 &&
	       event_priority_set(server->signals, PRIORITY_COUNTING) == 0 &&
	       event_add(server->timer, &(struct timeval){ 0 }) == 0 &&
	       event_add(server->signals, NULL) == 0 &&
	       event_add(server->sweeper, &(struct timeval){ .tv_sec = 1 }) == 0;
}

static bool open_http(struct server *server, int *fd)
{
	if (!(server->http = evhttp_new(server->base)))
		return false;
	evhttp_set_max_headers_size(server->http, REQUEST_BYTES_LIMIT);
	evhttp_set_max_body_size(server->http, 0);
	evhttp_set_bevcb(server->http, connections_add, &server->connections);
	evhttp_set_gencb(server->http, on_request, server);

	struct evhttp_bound_socket *bound = evhttp_accept_socket_with_handle(server->http, *fd);

	if (!bound)
		return false;
	take_fd(fd);
	server->listener = evhttp_bound_socket_get_listener(bound);
	evconnlistener_set_error_cb(server->listener, on_accept_error);
	return true;
}

int server_run(int *fd, const struct address *address, const struct server_task *task,
	       struct tacho_error *err)
{
	auto_call(server_free) struct server server = { task, address_is_loopback(address) };

	signal(SIGPIPE, SIG_IGN);
	if (!open_loop(&server) || !open_http(&server, fd))
		return error_errno(err, "cannot start the server");
	return event_base_dispatch(server.base) < 0 ? error_errno(err, "the server failed") : 0;
}
