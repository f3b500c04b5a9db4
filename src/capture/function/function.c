#include "capture/function/function.h"

#include <pthread.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "base/error.h"
#include "base/file.h"
#include "capture/function/files.h"
#include "capture/function/follow.h"
#include "capture/regions.h"
#include "count/meter.h"
#include "result/json.h"

struct functions {
	struct watched watched;
	struct definitions definitions; /* only the helper has them */
	struct arena arena;
	const struct target *target;
	pid_t helper;
	/*
	 * The helper sends a struct tacho_error, whose code is 0 once it is ready. When tacho shuts
	 * its own direction down, the helper sends its report and ends.
	 */
	int channel;
};

static bool announce(const struct functions *functions, int status, struct tacho_error *err)
{
	err->code = -status;
	return file_write_all(functions->channel, err, sizeof(*err)) == 0 && status == 0;
}

static void *follow_and_report(void *context)
{
	struct functions *functions = context;
	struct watched *watched = &functions->watched;
	auto_fclose FILE *channel = fdopen(dup(functions->channel), "w");
	auto_result struct result *result = watched->result = result_new("regions");
	pid_t command = target_command_pid(functions->target);
	struct tacho_error err = { 0 };

	if (!channel || !result)
		return NULL;

	int status = watched_prepare(watched, &functions->definitions, command, &err);

	if (!announce(functions, status ?: follow_attach(watched, functions->target, &err), &err))
		return NULL;
	follow_until(watched, functions->channel);
	watched_finish(watched);
	if (result_status(result) == 0)
		result_write_json(result, channel);
	return NULL;
}

/* A thread of its own follows the target, so that the target is free before the slow tidying up. */
_Noreturn static void run_helper(struct functions *functions)
{
	struct tacho_error err = { 0 };
	pthread_t follower;
	sigset_t all;

	sigfillset(&all);
	sigprocmask(SIG_SETMASK, &all, NULL);
	setsid(); /* so that it outlives a kill of the group, and removes its probes */
	signal(SIGCHLD, SIG_DFL); /* without SA_NOCLDSTOP */

	int status = definitions_open(&functions->definitions, &err);

	if (status < 0)
		announce(functions, status, &err);
	else if (pthread_create(&follower, NULL, follow_and_report, functions) == 0)
		pthread_join(follower, NULL);
	close(functions->channel);
	watched_free(&functions->watched);
	definitions_close(&functions->definitions);
	_exit(EXIT_SUCCESS);
}

static int start_helper(struct functions *functions, struct tacho_error *err)
{
	struct tacho_error outcome;
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
		return error_errno(err, "cannot start the helper of --function");
	functions->helper = fork();

	bool is_helper = functions->helper == 0;

	functions->channel = ends[is_helper];
	close(ends[!is_helper]);
	if (is_helper)
		run_helper(functions);
	if (recv(functions->channel, &outcome, sizeof(outcome), MSG_WAITALL) != sizeof(outcome))
		return error_set(err, EAGAIN, "cannot start the helper of --function");
	if (outcome.code && err)
		*err = outcome;
	return -outcome.code;
}

static int find_functions(struct functions *functions, const char *const *names, size_t count,
			  struct tacho_error *err)
{
	auto_vec struct names paths = { 0 };
	struct watched_function *found = vec_extend(&functions->watched.functions, count);
	int status = found ? target_files(target_spec(functions->target), &functions->arena, &paths,
					  err) :
			     error_no_memory(err);

	for (size_t i = 0; status == 0 && i < count; i++)
		status = probe_find_function(names[i], &paths, &found[i].probed, err);
	if (status == 0 && target_kind(functions->target) == TARGET_COMMAND)
		probe_program_start(paths.at[0], &functions->watched.start);
	return status;
}

int functions_open(struct target *target, const char *const *names, size_t count,
		   const char *events, struct functions **functions, struct tacho_error *err)
{
	auto_functions struct functions *made = calloc(1, sizeof(*made));

	if (!made)
		return error_no_memory(err);
	*made = (struct functions){ .target = target, .channel = -1 };

	int status = event_list_parse(&made->watched.list, events ?: METER_DEFAULT_EVENTS, err);

	status = status ?: find_functions(made, names, count, err);
	status = status ?: start_helper(made, err);
	if (status == 0)
		*functions = take_pointer(made);
	return status;
}

int functions_report(struct functions *functions, struct result *result, struct tacho_error *err)
{
	shutdown(functions->channel, SHUT_WR);
	if (regions_read(functions->channel, result, NULL) < 0)
		return error_set(err, EPIPE, "the helper of --function ended without its report");
	return 0;
}

void functions_free(struct functions *functions)
{
	if (functions->channel >= 0)
		close(functions->channel);
	if (functions->helper > 0)
		waitpid(functions->helper, NULL, 0);
	watched_free(&functions->watched);
	arena_free(&functions->arena);
	free(functions);
}
