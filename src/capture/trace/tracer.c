#include "capture/trace/tracer.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/eventfd.h>
#include <sys/ptrace.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "base/clock.h"
#include "base/error.h"
#include "capture/sampling/known.h"
#include "capture/trace/detour.h"
#include "capture/trace/family.h"
#include "capture/trace/pace.h"
#include "capture/trace/undo.h"

/* What fits in a record beside the other fields. */
#define STACK_LIMIT (UINT16_MAX - 511)

#define WAKE_SIZE (1 << 20)
#define HELD_LIMIT (64 << 20)

/* A thread that has slept this long is looked at less often. */
#define IDLE_AFTER_NS (50 * NS_PER_MS)
#define IDLE_GAP_NS (8 * NS_PER_MS)
#define SEARCH_GAP_NS (4 * NS_PER_MS)
#define LAST_WAITS 8

/* A traced exec grants no privileges. Wrappers and forked children exec before they use this. */
#define UNTOUCHED_RUN_NS (2 * NS_PER_MS)

/* A sample stands for its thread's CPU time since the last, but for no more than so many gaps. */
#define LONGEST_PERIOD_GAPS 16

struct tracer {
	const struct recorded_event *event;
	pid_t command;
	int wake_fd;
	pthread_t thread;
	bool running;
	atomic_bool stopping;

	pthread_mutex_t lock;
	struct encoder held;

	/* The thread's own. */
	struct family family;
	struct known known;
	struct encoder fresh;
	struct tracer_totals totals;
	size_t seized;
	struct pace pace;
	uint64_t next_search_ns;
	uint8_t stack[STACK_LIMIT];
};

static void hand_over(struct tracer *tracer)
{
	pthread_mutex_lock(&tracer->lock);
	encode_bytes(&tracer->held, tracer->fresh.bytes.at, tracer->fresh.bytes.len);
	tracer->held.failed |= tracer->fresh.failed || tracer->family.out_of_memory;
	if (tracer->held.bytes.len >= WAKE_SIZE)
		eventfd_write(tracer->wake_fd, 1);
	pthread_mutex_unlock(&tracer->lock);
	tracer->fresh.bytes.len = 0;
}

static bool has_room(struct tracer *tracer)
{
	pthread_mutex_lock(&tracer->lock);

	bool room = tracer->held.bytes.len < HELD_LIMIT;

	pthread_mutex_unlock(&tracer->lock);
	return room;
}

static void add_sample(struct tracer *tracer, struct member *member, const struct stop *stop,
		       size_t stack_size, uint64_t period)
{
	const struct perf_event_attr *attr = &tracer->event->attr;
	struct encoder *out = &tracer->fresh;
	struct record record = {
		.misc = PERF_RECORD_MISC_USER,
		.id = tracer->event->ids.at[0],
		.time = clock_now_ns(),
		.cpu = (uint64_t)member->stat.cpu,
		.task = { member->id.pid, member->id.tid },
		.sample = { .ip = stop->instruction, .period = period },
	};

	known_update(&tracer->known, member->id, member->stat.name, stop->instruction, record.time,
		     out);
	if (has_room(tracer)) {
		size_t start = encode_sample_start(out, attr, &record);

		if (attr->sample_type & PERF_SAMPLE_REGS_USER)
			encode_registers(out, stop->registers, stop->register_count);
		if (attr->sample_type & PERF_SAMPLE_STACK_USER)
			encode_stack(out, tracer->stack, stack_size);
		encode_end(out, start);
	} else {
		tracer->totals.lost++;
	}
	hand_over(tracer);
}

static void count_run(struct tracer *tracer, struct member *member, struct task_schedule now)
{
	tracer->totals.run_ns += now.run_ns - min_of(member->schedule.run_ns, now.run_ns);
	member->schedule = now;
}

/* Whether it lacked a CPU when it was asked to stop, other than by giving way to this thread. */
static bool was_queued(const struct member *member, const struct task_schedule *now)
{
	uint64_t queued_ns = now->queued_ns - member->schedule.queued_ns;

	return now->turns != member->schedule.turns &&
	       (!member->displaced || queued_ns > clock_now_ns() - member->active_ns);
}

/* The CPU time that a sample of a stopped thread stands for; 0 if it is not worth one. */
static uint64_t claim_period(struct tracer *tracer, struct member *member, bool in_call)
{
	struct task_schedule now;

	if (task_read_schedule(member->id, &now) < 0)
		return 0;

	/* Threads are woken and preempted in calls more than elsewhere, and then stay there. */
	bool stale = in_call && was_queued(member, &now);
	uint64_t period = now.run_ns - min_of(member->sampled_run_ns, now.run_ns);

	count_run(tracer, member, now);
	member->stopped_turn = now.turns;
	if (stale || period < tracer->pace.gap_ns / 8)
		return 0;
	member->sampled_run_ns = now.run_ns;
	return min_of(period, LONGEST_PERIOD_GAPS * tracer->pace.gap_ns + member->peace_ns);
}

static bool runs_privileged_program(pid_t pid)
{
	char path[32];
	struct stat program;

	snprintf(path, sizeof(path), "/proc/%d/exe", pid);
	return stat(path, &program) == 0 && (program.st_mode & (S_ISUID | S_ISGID));
}

static void sample_and_release(struct tracer *tracer, struct member *member, int status)
{
	int event = status >> 8;
	/* Without an event, a signal came first: it is passed on. */
	long signal = event ? 0 : status;
	bool our_stop = !event || status == (PTRACE_EVENT_STOP << 8 | SIGTRAP);
	uint64_t period = 0;
	size_t stack_size = 0;
	struct stop stop;

	if (event == PTRACE_EVENT_EXEC)
		tracer->totals.traced_execs += runs_privileged_program(member->id.pid);
	if (our_stop && stop_read(member->id, (int)signal, &stop)) {
		enum undo undo = undo_stop(&stop);
		bool redone = undo == UNDO_FROM_START;

		tracer->totals.cut_calls += undo == UNDO_IMPOSSIBLE;
		detour_look_past(stop.id, &stop.instruction, &stop.stack_pointer);
		stop_show_at(&stop, stop.instruction, stop.stack_pointer);
		/* A call that had to be redone was at work, and will not be stopped again soon. */
		period = claim_period(tracer, member, stop.call != STOP_NO_CALL && !redone);
		member->peace_ns =
			redone ? max_of(2 * member->peace_ns, 2 * tracer->pace.gap_ns) : 0;
		member->next_look_ns = redone ? clock_now_ns() + member->peace_ns : 0;
	}
	if (period && stop.register_count)
		stack_size = task_copy_memory(
			member->id, stop.stack_pointer, tracer->stack,
			min_of(tracer->event->attr.sample_stack_user, (__u32)STACK_LIMIT));
	/* If it was killed meanwhile, its end is still to be collected. */
	if (ptrace(PTRACE_DETACH, member->id.tid, NULL, signal) == 0 && member->seized) {
		member->seized = false;
		tracer->seized--;
	}
	if (period)
		add_sample(tracer, member, &stop, stack_size, period);
}

static void forget_seized(struct tracer *tracer)
{
	vec_for_each(member, &tracer->family.members)
		(*member)->seized = false;
	tracer->seized = 0;
}

/*
 * Deals with one thread that has stopped or ended. The report stays with the kernel, so that a
 * signal which it holds is delivered even if tacho dies now.
 */
static bool collect(struct tracer *tracer, int options)
{
	siginfo_t info = { 0 };

	options |= WEXITED | WSTOPPED | __WALL | __WNOTHREAD;
	if (waitid(P_ALL, 0, &info, options | WNOWAIT) < 0 && errno == ECHILD)
		forget_seized(tracer); /* an exec by another thread has taken its id */
	if (!info.si_pid)
		return false;

	struct member stranger = { .id = { info.si_pid, info.si_pid } };
	struct member *member = map_pointer(&tracer->family.by_tid, (uint64_t)info.si_pid);

	if (info.si_code == CLD_TRAPPED) {
		sample_and_release(tracer, member ?: &stranger, info.si_status);
	} else if (info.si_pid == tracer->command) {
		tracer->stopping = true; /* collecting it would take its status from the target */
		return false;
	} else if (waitid(P_PID, (id_t)info.si_pid, &info, options) == 0 && member &&
		   member->seized) {
		member->seized = false;
		tracer->seized--;
	}
	return true;
}

static void interrupt(struct tracer *tracer, struct member *member)
{
	struct task_schedule now;

	if (task_read_schedule(member->id, &now) < 0)
		return;
	count_run(tracer, member, now);
	if (now.run_ns < UNTOUCHED_RUN_NS || now.turns == member->stopped_turn)
		return;
	if (ptrace(PTRACE_SEIZE, member->id.tid, NULL, PTRACE_O_TRACEEXEC) < 0) {
		if (errno == EPERM && !task_has_ended(member->id))
			tracer->totals.refused = member->id.tid;
		return;
	}
	ptrace(PTRACE_INTERRUPT, member->id.tid, NULL, NULL);
	member->displaced = member->stat.cpu == sched_getcpu();
	member->seized = true;
	tracer->seized++;
}

/* False if the thread is gone. */
static bool look(struct tracer *tracer, struct member *member, uint64_t now, bool search)
{
	if (member->seized || now < member->next_look_ns)
		return true;
	/* First, since a thread that is seen running must be stopped before it goes to sleep. */
	if (search || member->next_look_ns)
		family_search(&tracer->family, member);
	member->next_look_ns = 0;
	if (task_read_stat(member->id, &member->stat) < 0)
		return false;
	if (member->stat.state == 'R') {
		member->active_ns = now;
		interrupt(tracer, member);
	} else if (now - min_of(member->active_ns, now) > IDLE_AFTER_NS) {
		member->next_look_ns = now + IDLE_GAP_NS;
	}
	while (tracer->seized && collect(tracer, WNOHANG))
		;
	return true;
}

static void look_at_all(struct tracer *tracer, uint64_t now)
{
	struct family *family = &tracer->family;
	bool search = now >= tracer->next_search_ns;

	if (search)
		tracer->next_search_ns = now + SEARCH_GAP_NS;
	for (size_t i = 0; i < family->members.len && !tracer->stopping;) {
		if (look(tracer, family->members.at[i], now, search)) {
			i++;
			continue;
		}
		known_forget(&tracer->known, family->members.at[i]->id);
		family_remove(family, i);
	}
}

static void *trace(void *context)
{
	struct tracer *tracer = context;

	if (pace_start(&tracer->pace, tracer->event->attr.sample_freq) < 0) {
		tracer->fresh.failed = true;
		hand_over(tracer);
		return NULL;
	}
	while (!tracer->stopping) {
		uint64_t now = clock_now_ns();

		if (now >= tracer->pace.next_ns) {
			pace_plan_next(&tracer->pace, now);
			look_at_all(tracer, now);
		} else if (tracer->seized) {
			collect(tracer, 0);
		} else {
			pause();
		}
	}
	/* A thread that has been asked to stop is waited for a little, to undo what that did. */
	for (int vain_waits = 0; tracer->seized && vain_waits < LAST_WAITS;)
		vain_waits += !collect(tracer, 0);
	pace_stop(&tracer->pace);
	return NULL; /* which detaches any thread that is still seized */
}

static bool may_attach(pid_t tid)
{
	struct task_call call;
	int status = task_read_call((struct task_id){ tid, tid }, &call);

	return status == 0 || status == -EAGAIN;
}

bool tracer_allowed(const struct target *target)
{
	const struct target_spec *spec = target_spec(target);
	/* No process traces itself, so any other error comes from a seccomp filter. */
	bool allowed = ptrace(PTRACE_INTERRUPT, getpid(), NULL, NULL) < 0 && errno == ESRCH;

	if (target_kind(target) == TARGET_COMMAND)
		return allowed && may_attach(target_command_pid(target));
	vec_for_each(pid, &spec->pids)
		allowed &= may_attach(*pid);
	vec_for_each(tid, &spec->tids)
		allowed &= may_attach(*tid);
	return allowed && target_kind(target) == TARGET_TASKS;
}

int tracer_open(const struct target *target, const struct recorded_event *event,
		struct tracer **opened, struct tacho_error *err)
{
	struct tracer *tracer = *opened = calloc(1, sizeof(*tracer));

	if (!tracer)
		return error_no_memory(err);
	tracer->event = event;
	tracer->command = target_command_pid(target);
	tracer->known = (struct known){ &event->attr, event->attr.mmap_data };
	pthread_mutex_init(&tracer->lock, NULL);
	family_start(&tracer->family, target, event->attr.inherit);
	tracer->wake_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);

	int failure =
		tracer->wake_fd < 0 ? errno : pthread_create(&tracer->thread, NULL, trace, tracer);

	tracer->running = !failure;
	return failure ? error_system(err, failure, "cannot start to sample with ptrace") : 0;
}

int tracer_descriptor(const struct tracer *tracer)
{
	return tracer->wake_fd;
}

void tracer_take(struct tracer *tracer, struct encoder *out)
{
	eventfd_t unused;

	pthread_mutex_lock(&tracer->lock);
	if (tracer->held.bytes.len >= WAKE_SIZE)
		eventfd_read(tracer->wake_fd, &unused);
	encode_bytes(out, tracer->held.bytes.at, tracer->held.bytes.len);
	out->failed |= tracer->held.failed;
	tracer->held.bytes.len = 0;
	pthread_mutex_unlock(&tracer->lock);
}

struct tracer_totals tracer_stop(struct tracer *tracer)
{
	tracer->stopping = true;
	if (tracer->running)
		pthread_join(tracer->thread, NULL);
	tracer->running = false;
	return tracer->totals;
}

void tracer_free(struct tracer *tracer)
{
	if (!tracer)
		return;
	tracer_stop(tracer);
	if (tracer->wake_fd >= 0)
		close(tracer->wake_fd);
	family_free(&tracer->family);
	known_free(&tracer->known);
	encoder_free(&tracer->fresh);
	encoder_free(&tracer->held);
	free(tracer);
}
