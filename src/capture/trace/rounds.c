#include "capture/trace/rounds.h"

#include <sched.h>
#include <sys/wait.h>

#include "base/clock.h"
#include "capture/sampling/known.h"
#include "capture/trace/detour.h"
#include "capture/trace/pace.h"
#include "capture/trace/tracee.h"
#include "capture/trace/undo.h"

/* What fits in a record beside the other fields. */
#define STACK_LIMIT (UINT16_MAX - 511)

/* A thread that has slept this long is looked at less often. */
#define IDLE_AFTER_NS (50 * NS_PER_MS)
#define SEARCH_GAP_NS (4 * NS_PER_MS)

/* On a busy machine, a thread that was asked to stop may not run for this long. */
#define LAST_WAIT_NS (2 * NS_PER_S)

/* A thread on another CPU stops within this. To wake from a wait would keep it stopped longer. */
#define SPIN_NS (100 * NS_PER_US)

/* A traced exec grants no privileges. Wrappers and forked children exec before they use this. */
#define UNTOUCHED_RUN_NS (2 * NS_PER_MS)

/* A sample stands for its thread's CPU time since the last, but for no more than so many gaps. */
#define LONGEST_PERIOD_GAPS 16

struct rounds {
	const struct rounds_plan *plan;
	struct family *family;
	struct tracer_totals *totals;
	bool in_tacho; /* as a thread of it, and not as its child */
	bool over;
	struct known known;
	struct room_memory room;
	struct encoder fresh;
	size_t seized;
	struct pace pace;
	uint64_t next_search_ns;
	uint64_t spin_until_ns;
	uint8_t stack[STACK_LIMIT];
};

static void add_sample(struct rounds *rounds, struct member *member, const struct stop *stop,
		       size_t stack_size, uint64_t period)
{
	const struct perf_event_attr *attr = &rounds->plan->event->attr;
	struct mailbox *mailbox = rounds->plan->mailbox;
	struct encoder *out = &rounds->fresh;
	struct record record = {
		.misc = PERF_RECORD_MISC_USER,
		.id = rounds->plan->event->ids.at[0],
		.time = clock_now_ns(),
		.cpu = (uint64_t)member->stat.cpu,
		.task = { member->id.pid, member->id.tid },
		.sample = { .ip = stop->instruction, .period = period },
	};

	known_update(&rounds->known, member->id, member->stat.name, stop->instruction, record.time,
		     out);
	/* Names and maps wait until there is room; a sample does not. */
	if (!mailbox_post(mailbox, out)) {
		rounds->totals->lost++;
		return;
	}

	size_t start = encode_sample_start(out, attr, &record);

	if (attr->sample_type & PERF_SAMPLE_REGS_USER)
		encode_registers(out, stop->registers, stop->register_count);
	if (attr->sample_type & PERF_SAMPLE_STACK_USER)
		encode_stack(out, rounds->stack, stack_size);
	encode_end(out, start);
	rounds->totals->lost += !mailbox_post(mailbox, out);
	out->bytes.len = 0;
}

static void count_run(struct rounds *rounds, struct member *member, struct task_schedule now)
{
	/* Counts that go backwards are those of a thread that took over the id in an exec. */
	if (now.run_ns < member->schedule.run_ns)
		member->schedule.run_ns = member->sampled_run_ns = now.run_ns;
	rounds->totals->run_ns += now.run_ns - member->schedule.run_ns;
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
static uint64_t claim_period(struct rounds *rounds, struct member *member, bool in_call)
{
	struct task_schedule now;

	if (task_read_schedule(member->id, &now) < 0)
		return 0;

	/* Threads are woken and preempted in calls more than elsewhere, and then stay there. */
	bool stale = in_call && was_queued(member, &now);
	uint64_t period = now.run_ns - min_of(member->sampled_run_ns, now.run_ns);

	count_run(rounds, member, now);
	member->stopped_turn = now.turns;
	if (stale || period < rounds->pace.gap_ns / 8)
		return 0;
	member->sampled_run_ns = now.run_ns;
	return min_of(period, LONGEST_PERIOD_GAPS * rounds->pace.gap_ns + member->peace_ns);
}

/* Hides the stop from the thread, and gives the CPU time that its sample stands for. */
static uint64_t settle(struct rounds *rounds, struct member *member, struct stop *stop)
{
	enum undo undo = undo_stop(stop, &rounds->room);
	bool redone = undo == UNDO_FROM_START;

	member->spared = undo == UNDO_IMPOSSIBLE;
	rounds->totals->spared_threads += member->spared;
	detour_look_past(stop->id, &stop->instruction, &stop->stack_pointer);
	stop_show_at(stop, stop->instruction, stop->stack_pointer);

	/* A call that had to be redone was at work, and will not be stopped again soon. */
	uint64_t period = claim_period(rounds, member, stop->call != STOP_NO_CALL && !redone);

	member->peace_ns = redone ? max_of(2 * member->peace_ns, 2 * rounds->pace.gap_ns) : 0;
	member->next_look_ns = redone ? clock_now_ns() + member->peace_ns : 0;
	return period;
}

static void sample_and_release(struct rounds *rounds, struct member *member, int status)
{
	int event = status >> 8;
	/* Without an event, a signal came first: it is passed on. */
	long signal = event ? 0 : status;
	bool our_stop = !event || status == (PTRACE_EVENT_STOP << 8 | SIGTRAP);
	uint64_t period = 0;
	size_t stack_size = 0;
	struct stop stop;

	if (event == PTRACE_EVENT_EXEC)
		rounds->totals->traced_execs += tracee_lost_privileges(member->id.pid);
	if (our_stop && stop_read(member->id, (int)signal, &stop))
		period = settle(rounds, member, &stop);
	if (period && stop.register_count)
		stack_size = task_copy_memory(
			member->id, stop.stack_pointer, rounds->stack,
			min_of(rounds->plan->event->attr.sample_stack_user, (__u32)STACK_LIMIT));
	/* If it was killed meanwhile, its end is still to be collected. */
	if (ptrace(PTRACE_DETACH, member->id.tid, NULL, signal) == 0 && member->seized) {
		member->seized = false;
		rounds->seized--;
	}
	if (period)
		add_sample(rounds, member, &stop, stack_size, period);
}

static void forget_seized(struct rounds *rounds)
{
	vec_for_each(member, &rounds->family->members)
		(*member)->seized = false;
	rounds->seized = 0;
}

/*
 * Deals with one thread that has stopped or ended. The report stays with the kernel, so that a
 * signal which it holds is delivered even if tacho dies now.
 */
static bool collect(struct rounds *rounds, int options)
{
	siginfo_t info = { 0 };

	options |= WEXITED | WSTOPPED | __WALL | __WNOTHREAD;
	if (waitid(P_ALL, 0, &info, options | WNOWAIT) < 0 && errno == ECHILD)
		forget_seized(rounds); /* an exec by another thread has taken its id */
	if (!info.si_pid)
		return false;

	struct member stranger = { .id = { info.si_pid, info.si_pid } };
	struct member *member = map_pointer(&rounds->family->by_tid, (uint64_t)info.si_pid);

	if (info.si_code == CLD_TRAPPED) {
		sample_and_release(rounds, member ?: &stranger, info.si_status);
	} else if (rounds->in_tacho && info.si_pid == rounds->plan->command) {
		rounds->over = true; /* collecting it would take its status from the target */
		return false;
	} else if (waitid(P_PID, (id_t)info.si_pid, &info, options) == 0 && member &&
		   member->seized) {
		member->seized = false;
		rounds->seized--;
	}
	return true;
}

static void interrupt(struct rounds *rounds, struct member *member)
{
	struct task_schedule now;

	if (task_read_schedule(member->id, &now) < 0)
		return;
	count_run(rounds, member, now);
	if (member->spared || now.run_ns < UNTOUCHED_RUN_NS || now.turns == member->stopped_turn)
		return;
	if (ptrace(PTRACE_SEIZE, member->id.tid, NULL, PTRACE_O_TRACEEXEC) < 0) {
		if (errno == EPERM && !task_has_ended(member->id))
			rounds->totals->refused = member->id.tid;
		return;
	}
	ptrace(PTRACE_INTERRUPT, member->id.tid, NULL, NULL);
	member->displaced = member->stat.cpu == sched_getcpu();
	rounds->spin_until_ns = member->displaced ? 0 : clock_now_ns() + SPIN_NS;
	member->seized = true;
	rounds->seized++;
}

/* False if the thread is gone. */
static bool look(struct rounds *rounds, struct member *member, uint64_t now, bool search)
{
	if (member->seized || now < member->next_look_ns)
		return true;
	/* First, since a thread that is seen running must be stopped before it goes to sleep. */
	if (search || member->next_look_ns)
		family_search(rounds->family, member);
	member->next_look_ns = 0;
	if (task_read_stat(member->id, &member->stat) < 0)
		return false;
	if (member->stat.state == 'R') {
		member->active_ns = now;
		interrupt(rounds, member);
	} else if (now - min_of(member->active_ns, now) > IDLE_AFTER_NS) {
		member->next_look_ns = family_idle_look_ns(rounds->family, member->id, now);
	}
	while (rounds->seized && collect(rounds, WNOHANG))
		;
	return true;
}

static void look_at_all(struct rounds *rounds, uint64_t now)
{
	struct family *family = rounds->family;
	bool search = now >= rounds->next_search_ns;

	family->listed = 0;
	if (search)
		rounds->next_search_ns = now + SEARCH_GAP_NS;
	for (size_t i = 0; i < family->members.len && !rounds->plan->mailbox->stopping;) {
		if (look(rounds, family->members.at[i], now, search)) {
			i++;
			continue;
		}
		known_forget(&rounds->known, family->members.at[i]->id);
		family_remove(family, i);
	}
}

static bool goes_on(const struct rounds *rounds)
{
	const struct rounds_plan *plan = rounds->plan;

	return !rounds->over && !plan->mailbox->stopping &&
	       (rounds->in_tacho || getppid() == plan->tacho);
}

static void take_rounds(struct rounds *rounds)
{
	while (goes_on(rounds)) {
		uint64_t now = clock_now_ns();

		if (now >= rounds->pace.next_ns) {
			pace_plan_next(&rounds->pace, now);
			look_at_all(rounds, now);
		} else if (rounds->seized) {
			collect(rounds, now < rounds->spin_until_ns ? WNOHANG : 0);
		} else {
			pause();
		}
	}
	/* A thread that has been asked to stop is waited for, to undo what that does to it. */
	for (uint64_t end = clock_now_ns() + LAST_WAIT_NS;
	     rounds->seized && !rounds->over && clock_now_ns() < end;)
		collect(rounds, 0);
}

void rounds_run(struct rounds_plan *plan)
{
	const struct perf_event_attr *attr = &plan->event->attr;
	struct rounds rounds = { .plan = plan,
				 .family = &plan->family,
				 .totals = &plan->mailbox->totals,
				 .in_tacho = getpid() == plan->tacho,
				 .known = { attr, attr->mmap_data } };

	if (pace_start(&rounds.pace, attr->sample_freq) < 0) {
		plan->mailbox->out_of_memory = true;
		return;
	}
	take_rounds(&rounds);
	pace_stop(&rounds.pace);
	if (plan->family.out_of_memory)
		plan->mailbox->out_of_memory = true;
	known_free(&rounds.known);
	encoder_free(&rounds.fresh);
}
