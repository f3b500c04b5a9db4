#include "capture/trace/tracer.h"

#include <linux/capability.h>
#include <pthread.h>
#include <sys/wait.h>

#include "base/error.h"
#include "capture/trace/rounds.h"
#include "capture/trace/tracee.h"
#include "host/access.h"
#include "target/companion.h"

struct tracer {
	struct rounds_plan plan;
	pid_t process; /* or 0 */
	pthread_t thread;
	bool has_thread;
};

static bool may_attach(pid_t tid)
{
	struct task_call call;
	int status = task_read_call((struct task_id){ tid, tid }, &call);

	/* One of several may have gone since they were listed. */
	return status == 0 || status == -EAGAIN || task_has_ended((struct task_id){ tid, tid });
}

bool tracer_allowed(const struct target *target)
{
	const struct target_spec *spec = target_spec(target);
	/* No process traces itself, so any other error comes from a seccomp filter. */
	bool allowed = ptrace(PTRACE_INTERRUPT, getpid(), NULL, NULL) < 0 && errno == ESRCH &&
		       tracee_can_be_awaited();

	if (target_kind(target) == TARGET_COMMAND)
		return allowed && may_attach(target_command_pid(target));
	vec_for_each(pid, &spec->pids)
		allowed &= may_attach(*pid);
	vec_for_each(tid, &spec->tids)
		allowed &= may_attach(*tid);
	return allowed && target_kind(target) == TARGET_TASKS;
}

static void *run_thread(void *plan)
{
	rounds_run(plan);
	return NULL;
}

/* 0 or a negative errno. */
static int start(struct tracer *tracer)
{
	/* Yama then lets only an ancestor of the target trace it. */
	if (access_setting("yama/ptrace_scope") == YAMA_DESCENDANTS &&
	    !access_capable(CAP_SYS_PTRACE)) {
		int failure = pthread_create(&tracer->thread, NULL, run_thread, &tracer->plan);

		tracer->has_thread = !failure;
		return -failure;
	}

	pid_t process = companion_fork("tacho-tracer");

	if (process < 0)
		return -errno;
	if (process == 0) {
		rounds_run(&tracer->plan);
		_exit(EXIT_SUCCESS);
	}
	tracer->process = process;
	return 0;
}

int tracer_open(const struct target *target, const struct recorded_event *event,
		struct tracer **opened, struct tacho_error *err)
{
	struct tracer *tracer = *opened = calloc(1, sizeof(*tracer));

	if (!tracer)
		return error_no_memory(err);
	tracer->plan = (struct rounds_plan){ .event = event,
					     .tacho = getpid(),
					     .command = target_command_pid(target) };
	family_start(&tracer->plan.family, target, event->attr.inherit);
	tracer->plan.mailbox = mailbox_new();

	int status = tracer->plan.mailbox ? start(tracer) : -errno;

	return status < 0 ? error_system(err, -status, "cannot start to sample with ptrace") : 0;
}

int tracer_descriptor(const struct tracer *tracer)
{
	return tracer->plan.mailbox->wake_fd;
}

void tracer_take(struct tracer *tracer, struct encoder *out)
{
	mailbox_take(tracer->plan.mailbox, out);
}

struct tracer_totals tracer_stop(struct tracer *tracer)
{
	struct mailbox *mailbox = tracer->plan.mailbox;
	int status = 0;

	mailbox->stopping = true;
	if (tracer->has_thread)
		pthread_join(tracer->thread, NULL);
	if (tracer->process) {
		kill(tracer->process, COMPANION_SIGNAL);
		while (waitpid(tracer->process, &status, 0) < 0 && errno == EINTR)
			continue;
		mailbox->totals.killed = WIFSIGNALED(status);
	}
	tracer->has_thread = false;
	tracer->process = 0;
	return mailbox->totals;
}

void tracer_free(struct tracer *tracer)
{
	if (!tracer)
		return;
	if (tracer->plan.mailbox) {
		tracer_stop(tracer);
		mailbox_free(tracer->plan.mailbox);
	}
	family_free(&tracer->plan.family);
	free(tracer);
}
