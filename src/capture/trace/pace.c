#include "capture/trace/pace.h"

#include <errno.h>
#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/macros.h"
#include "base/map.h"
#include "target/companion.h"

/* So that the death of tacho wakes it too. */
#define WAKE_SIGNAL COMPANION_SIGNAL

#define GAP_PER_COST 5
#define SHORTEST_TURN_NS (100 * NS_PER_US)

static void wake_up(int signal)
{
}

/* From Linux 6.12 on, this lets the thread preempt others as it wakes, and so be on time. */
static void ask_for_short_turns(void)
{
	struct {
		uint32_t size, policy;
		uint64_t flags;
		int32_t nice;
		uint32_t priority;
		uint64_t runtime, deadline, period;
	} settings;

	if (syscall(SYS_sched_getattr, 0, &settings, sizeof(settings), 0) < 0)
		return;
	settings.runtime = SHORTEST_TURN_NS;
	syscall(SYS_sched_setattr, 0, &settings, 0);
}

int pace_start(struct pace *pace, uint64_t frequency)
{
	struct sigevent event = { .sigev_notify = SIGEV_THREAD_ID, .sigev_signo = WAKE_SIGNAL };
	sigset_t others;

	*pace = (struct pace){ .interval_ns = NS_PER_S / frequency };
	ask_for_short_turns();
	event._sigev_un._tid = gettid();
	sigfillset(&others);
	sigdelset(&others, WAKE_SIGNAL);
	/* The handler first: after a short run, the signal is pending already. */
	sigaction(WAKE_SIGNAL, &(struct sigaction){ .sa_handler = wake_up }, NULL);
	pthread_sigmask(SIG_SETMASK, &others, NULL);
	return timer_create(CLOCK_MONOTONIC, &event, &pace->alarm) < 0 ? -errno : 0;
}

void pace_plan_next(struct pace *pace, uint64_t now)
{
	uint64_t cost = clock_read_ns(CLOCK_THREAD_CPUTIME_ID) - pace->used_ns;
	uint64_t gap = max_of(pace->interval_ns, cost * GAP_PER_COST);

	pace->used_ns += cost;
	pace->gap_ns = gap;
	/* Varied, so that it cannot keep step with the program. */
	pace->next_ns = now + gap - gap / 4 + hash_u64(now) % (gap / 2);
	/* It repeats, in case it comes just before a wait begins. */
	timer_settime(pace->alarm, TIMER_ABSTIME,
		      &(struct itimerspec){ ns_to_timespec(gap), ns_to_timespec(pace->next_ns) },
		      NULL);
}

void pace_stop(const struct pace *pace)
{
	timer_delete(pace->alarm);
}
