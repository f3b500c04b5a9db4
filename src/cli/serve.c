#include "analysis/live/live.h"
#include "base/clock.h"
#include "base/error.h"
#include "cli/command.h"
#include "cli/run.h"
#include "net/server/server.h"

#define AT(member) offsetof(struct arguments, member)

#define USUAL_ADDRESS "127.0.0.1:9470"
#define USUAL_HISTORY_LENGTH 600
#define USUAL_CGROUPS 64
#define SHORTEST_INTERVAL_NS (50 * NS_PER_MS)

struct arguments {
	struct target_spec target;
	const char *listen;
	const char *cgroups;
	uint64_t interval_ns, history_ns, most_cgroups;
};

static int option_pattern(void *field, const char *text, struct tacho_error *err)
{
	return option_text(field, text ?: "", err);
}

static const struct option_spec measure_options[] = {
	{ "pid", 'p', "PID,...", option_ids, AT(target.pids),
	  "watch running processes in place of the machine" },
	{ "all-cpus", 'a', NULL, option_flag, AT(target.all_cpus), NULL },
	{ "per-cgroup", 0, "[=PATTERN]", option_pattern, AT(cgroups),
	  "also count each innermost cgroup, or each whose path matches" },
	{ "max-cgroups", 0, "N", option_positive, AT(most_cgroups),
	  "count no more cgroups than this (64)" },
	{ "interval", 'I', "MS", option_milliseconds, AT(interval_ns),
	  "read the counters every MS milliseconds (1000)" },
	{ "duration", 0, "SECONDS", option_seconds, AT(target.duration_ns),
	  "stop after this long" },
	{ NULL },
};

static const struct option_spec server_options[] = {
	{ "listen", 0, "HOST:PORT", option_text, AT(listen),
	  "where to listen (" USUAL_ADDRESS "); port 0 takes a free one" },
	{ "history", 0, "SECONDS", option_seconds, AT(history_ns),
	  "how far back the dashboard goes (600 intervals)" },
	{ NULL },
};

static const struct option_group groups[] = {
	{ "What to measure", measure_options, 0 },
	{ "Server", server_options, 0 },
	{ NULL },
};

struct session {
	struct target *target;
	struct live live;
	int socket;
	uint64_t due_ns; /* of the next tick, from the start */
	int status;
	struct tacho_error err;
};

static void end_session(struct session *session)
{
	live_free(&session->live);
	target_free(session->target);
	close_at_scope_end(&session->socket);
}

static uint64_t wake(void *context)
{
	struct session *session = context;
	const struct target_outcome *outcome = target_outcome(session->target);
	uint64_t interval = session->live.board.interval_ns;

	if (!target_wait(session->target, NULL, 0, 0))
		return SERVER_STOP;
	if (outcome->elapsed_ns >= session->due_ns) {
		session->status = live_tick(&session->live, &session->err);
		session->due_ns += interval;
	}

	uint64_t elapsed = clock_now_ns() - outcome->started_ns;

	/* A late tick is not made up for, and slow ones leave the clients half of the time. */
	if (session->due_ns < elapsed + (elapsed - outcome->elapsed_ns))
		session->due_ns = elapsed + max_of(interval / 2, elapsed - outcome->elapsed_ns);

	uint64_t due =
		min_of(session->due_ns, target_spec(session->target)->duration_ns ?: UINT64_MAX);

	return session->status < 0 ? SERVER_STOP : due - min_of(due, elapsed);
}

static void announce(const struct address *address)
{
	bool six = strchr(address->host, ':');

	fprintf(stderr, "tacho: serving http://%s%s%s:%s/ and /metrics; Ctrl-C stops\n",
		six ? "[" : "", address->host, six ? "]" : "", address->port);
	if (!address_is_loopback(address))
		fputs("tacho: anyone who can reach this port can read it, with no password\n",
		      stderr);
}

static int serve(const struct arguments *arguments, struct address *address,
		 const struct live_options *options)
{
	auto_call(end_session) struct session session = { .due_ns = min_of(options->interval_ns,
									   NS_PER_S) };
	struct tacho_error *err = &session.err;

	if ((session.socket = address_listen(address, err)) < 0 ||
	    target_open(&arguments->target, &session.target, err) < 0 ||
	    live_open(&session.live, session.target, options, err) < 0 ||
	    target_start(session.target, err) < 0)
		return fail(err);

	struct server_task task = { &session.live.board, wake, &session,
				    target_signal_fd(session.target) };

	run_describe(session.target, session.live.board.facts);
	announce(address);
	if (server_run(&session.socket, address, &task, err) < 0 || session.status < 0)
		return fail(err);
	if (target_outcome(session.target)->end == TARGET_EXITED)
		fputs("tacho: the process has ended\n", stderr);
	return EXIT_SUCCESS;
}

static int check(const struct arguments *arguments, const struct live_options *options,
		 char **words, struct tacho_error *err)
{
	if (words[0]) {
		error_describe(err, EINVAL, "serve runs no command");
		error_remedy(err, "start it yourself, and watch it with -p PID");
		return -EINVAL;
	}
	if (arguments->target.pids.len && (arguments->cgroups || arguments->target.all_cpus))
		return error_set(err, EINVAL, "-p cannot be combined with -a or --per-cgroup");
	if (arguments->most_cgroups && !arguments->cgroups)
		return error_set(err, EINVAL, "--max-cgroups needs --per-cgroup");
	if (options->interval_ns < SHORTEST_INTERVAL_NS)
		return error_set(err, EINVAL, "the shortest interval is 50 ms");
	if (options->history_length <= HISTORY_LENGTH_LIMIT)
		return 0;
	error_describe(err, EINVAL, "the history is limited to %d intervals", HISTORY_LENGTH_LIMIT);
	error_remedy(err, "shorten --history, or lengthen --interval");
	return -EINVAL;
}

static int run(void *parsed, char **words)
{
	struct arguments *arguments = parsed;
	const char *listen = arguments->listen ?: USUAL_ADDRESS;
	uint64_t interval = arguments->interval_ns ?: NS_PER_S;
	struct live_options options = {
		interval,
		arguments->history_ns ? (arguments->history_ns - 1) / interval + 1 :
					USUAL_HISTORY_LENGTH,
		{ arguments->cgroups, arguments->most_cgroups ?: USUAL_CGROUPS },
	};
	struct address address;
	struct tacho_error err;

	if (check(arguments, &options, words, &err) < 0)
		return fail_usage(&err);
	if (address_parse(listen, &address) < 0 || !*address.port) {
		error_describe(&err, EINVAL, "--listen: '%s' is not HOST:PORT", listen);
		error_remedy(&err, "write it like " USUAL_ADDRESS " or [::1]:9470");
		return fail_usage(&err);
	}
	arguments->target.all_cpus = !arguments->target.pids.len;
	return serve(arguments, &address, &options);
}

const struct command serve_command = {
	.name = "serve",
	.summary = "how is this machine doing, live?",
	.usage = "[OPTIONS]\n"
		 "[OPTIONS] -p PID",
	.examples = "sudo tacho serve\n"
		    "sudo tacho serve --per-cgroup='*/docker-*.scope'\n"
		    "tacho serve -p 1234",
	.groups = groups,
	.arguments_size = sizeof(struct arguments),
	.run = run,
};
