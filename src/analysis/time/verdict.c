/* The verdict: which use of the time is the largest, the evidence, and what to do about it. */
#include "analysis/time/split.h"
#include "analysis/time/working.h"
#include "base/figure.h"
#include "base/text.h"

/* A second with at least this part of the first's share is named too. */
#define CLOSE_SECOND 0.66

/* The kernel splits CPU time into its own and the user's by ticks. */
#define LEAST_SECONDS_FOR_ADVICE 0.03

struct explanation {
	const char *detail; /* sentences of evidence, each after a space */
	const char *advice;
	const struct wait_cost *wait; /* the one that it names, if any */
};

struct verdict {
	const char *kind;
	const char *activity; /* completes "spent their time" */
	struct explanation (*explain)(const struct time_split *split, struct result *result);
	enum quality quality;
	double seconds;
};

static double cpus_for(const struct time_split *split, double seconds)
{
	return split->timeline->elapsed > 0 ? seconds / split->timeline->elapsed : 0;
}

static struct explanation explain_cpu(const struct time_split *split, struct result *result)
{
	double running = time_running(split->seconds), cpus = cpus_for(split, running);
	int allowed = split->timeline->supply.allowed_cpus;
	struct explanation why = { "", "Make the hot code do less: only that saves time." };

	if (running < LEAST_SECONDS_FOR_ADVICE) {
		why.advice = "It is over too soon to say more.";
	} else if (split->seconds[USE_KERNEL] > split->seconds[USE_USER]) {
		why.detail = result_printf(
			result, " %s of that was in the kernel.",
			figure_percent(100 * split->seconds[USE_KERNEL] / running).text);
		why.advice =
			split->faults > split->seconds[USE_KERNEL] / 2 ?
				"Most of that is page faults: touch less fresh memory." :
				"Enter the kernel less often: make fewer and larger system calls "
				"('strace -cf' counts them), and reuse processes.";
	} else if (cpus < 1.1 && allowed > 1) {
		why.advice = result_printf(result,
					   "Make the hot code do less, or share it among threads: "
					   "it uses one of %d CPUs.",
					   allowed);
	}
	return why;
}

static const struct wait_cost *longest_wait(const struct time_split *split, enum time_use first,
					    enum time_use last)
{
	vec_for_each(cost, &split->waits)
		if (cost->use >= first && cost->use <= last)
			return cost;
	return NULL;
}

static const char *describe_wait(const struct time_split *split, const struct wait_cost *cost,
				 struct result *result)
{
	if (!cost || !cost->wait->call[0])
		return "";

	const struct own_place *place = &cost->place.code;
	const char *object = wait_cost_object(cost), *where = "", *threads = "";

	if (cost->objects)
		object = result_printf(result, "%zu or more %s (%s)", cost->objects,
				       object[0] == '/' ? "files" : "descriptors", object);
	else if (cost->threads > 1)
		threads = result_printf(result, ", in %zu threads", cost->threads);
	if (place->symbol)
		where = result_printf(result, ", from %s", place->symbol);
	if (place->file)
		where = result_printf(result, "%s at %s:%u", where, text_basename(place->file),
				      place->line);
	return result_printf(result, " The longest wait (%s%s) is %s%s%s%s.",
			     figure_percent(time_percent(split, cost->seconds)).text, threads,
			     cost->wait->call, object ? " on " : "", object ?: "", where);
}

static const char *advise_on_io(const struct wait_cost *cost)
{
	const char *call = cost ? cost->wait->call : "";

	if (cost && cost->wait->kind == WAIT_OWN_SOCKET)
		return "Both ends of this socket are the program's, and both wait. Send each "
		       "message in one write, set TCP_NODELAY, and look for a timer at either end.";
	if (cost && cost->use == USE_NETWORK)
		return "The time goes to the other end or to round trips. A client should batch "
		       "its requests or keep several in flight. A server that waits here lacks "
		       "requests: measure it under load.";
	if (cost && cost->use == USE_PIPE)
		return "What is at the other end sets the pace. Measure that too, as in "
		       "\"tacho diagnose -- sh -c 'first | second'\", or read from a file.";
	if (strstr(call, "sync") || strstr(call, "write"))
		return "Each write or flush waits for the device. Write larger blocks and flush "
		       "once for many of them, in place of O_SYNC, O_DSYNC or an fsync for each.";
	if (cost && cost->objects)
		return "Its many files are not in memory. Keep several reads in flight, from more "
		       "threads, or pack the files into one. A second run may find them cached.";
	if (strstr(call, "read") || strstr(call, "fault"))
		return "The data is not in memory. Read larger blocks in order, ask ahead with "
		       "posix_fadvise or madvise, or keep several reads in flight.";
	return "Make fewer and larger requests, keep several in flight, or use a faster device.";
}

static struct explanation explain_io(const struct time_split *split, struct result *result)
{
	const struct wait_cost *cost = longest_wait(split, USE_DISK, USE_PIPE);
	double in_kernel = time_percent(split, split->io_kernel);
	double blocked =
		split->seconds[USE_DISK] + split->seconds[USE_NETWORK] + split->seconds[USE_PIPE];
	struct explanation why = { describe_wait(split, cost, result), advise_on_io(cost), cost };

	if (split->io_kernel > blocked && cost && cost->use != USE_DISK)
		why.advice =
			"Most of that is the kernel's work for each call, not waiting. Move more "
			"data in each: batch or pipeline the requests, and use larger buffers.";
	if (in_kernel >= 1)
		why.detail =
			result_printf(result, " That includes %s of kernel time in those calls.%s",
				      figure_percent(in_kernel).text, why.detail);
	return why;
}

static struct explanation explain_lock(const struct time_split *split, struct result *result)
{
	const struct wait_cost *cost = longest_wait(split, USE_LOCK, USE_LOCK);
	double contending = time_percent(split, split->lock_running + split->lock_queued);
	struct explanation why = {
		describe_wait(split, cost, result),
		"Hold the lock for less: move work out of the critical section, or give each "
		"thread its own data and merge at the end. More threads or CPUs will not help.",
		cost,
	};

	if (split->lock_running > split->seconds[USE_LOCK])
		why.advice =
			"The lock is held briefly, but taken all the time. Give each thread its "
			"own data and merge at the end, or do many updates for each "
			"acquisition. More threads or CPUs make it worse.";
	else if (cost && wait_is_condition(cost->wait->kind))
		why.detail =
			result_printf(result,
				      " %zu threads take turns, one at a time, as they do behind "
				      "a monitor, a semaphore or Python's GIL.",
				      cost->threads);
	else if (cost && cost->wait->object[0] == '/')
		why.advice =
			"Another process holds this file's lock ('lslocks' names it). Lock for "
			"less time, or lock a smaller range.";
	else if (cost && !strstr(cost->wait->call, "futex"))
		why.advice = "The threads queue for the kernel's lock on their address space. Map "
			     "memory once and reuse it.";
	if (contending >= 1)
		why.detail = result_printf(result,
					   " That includes %s in which they ran, or waited for a "
					   "CPU, only to contend.%s",
					   figure_percent(contending).text, why.detail);
	return why;
}

static struct explanation explain_sleep(const struct time_split *split, struct result *result)
{
	const struct wait_cost *cost = longest_wait(split, USE_SLEEP, USE_SLEEP);
	struct explanation why = {
		describe_wait(split, cost, result),
		"It waits by its own choice. If that is polling or a back-off, wait "
		"for the event itself, or shorten the delay.",
		cost
	};

	if (cost && text_equal(cost->wait->call, WAIT_CALL_STOPPED))
		return (struct explanation){ " It was stopped, by a signal or a debugger.",
					     "Let it continue, and measure again." };
	if (cost && cost->wait->kind != WAIT_SLEEP)
		why.advice =
			"It waits to be woken, and has nothing to do meanwhile. Measure it while "
			"it has work.";
	return why;
}

static struct explanation explain_starved(const struct time_split *split, struct result *result)
{
	const struct cpu_supply *supply = &split->timeline->supply;
	double waited = split->seconds[USE_CPU_WAIT], running = time_running(split->seconds);
	double wanted = cpus_for(split, running + waited),
	       others = cpus_for(split, time_of_others(split));
	double beyond_quota = wanted > 0 ? 1 - supply->quota_cpus / wanted : 0;

	if (supply->throttled > 0 && beyond_quota * (running + waited) > waited / 2)
		return (struct explanation){
			result_printf(result, " The quota of %s, %.2f CPUs, held it back for %s.",
				      supply->cgroup, supply->quota_cpus,
				      figure_seconds(supply->throttled).text),
			"Raise the cgroup's CPU limit (cpu.max, 'docker --cpus', CPUQuota= or the "
			"pod's limit), or run no more threads than it allows."
		};
	if (split->stolen > waited / 2)
		return (struct explanation){
			result_printf(result, " The hypervisor withheld the CPUs for %s.",
				      figure_seconds(split->stolen).text),
			"The host is overcommitted, or this VM is out of CPU credit: move to "
			"dedicated CPUs."
		};

	const char *demand = result_printf(result, " It wanted %.1f CPUs and may use %d", wanted,
					   supply->allowed_cpus);

	demand = others >= 0.1 ? result_printf(result, "%s, of which other processes took %.1f.",
					       demand, others) :
				 result_printf(result, "%s.", demand);
	/* The others, if they take more from it than its own surplus of threads, or much anyway. */
	if (others > max_of(wanted - supply->allowed_cpus, 0) ||
	    others > supply->allowed_cpus / 2.0)
		return (struct explanation){
			demand,
			"Stop or move the other work ('top' names it), or raise this program's "
			"priority."
		};
	return (struct explanation){
		demand,
		"Its own threads compete. Give it more CPUs (check 'taskset -p' and the cpuset), "
		"or make the hot code do less; with no more threads than CPUs it also switches "
		"less."
	};
}

static enum quality measured_but_for(double estimated_seconds)
{
	return estimated_seconds > 0 ? QUALITY_ESTIMATED : QUALITY_MEASURED;
}

static int by_share(const void *a, const void *b)
{
	const struct verdict *first = a, *second = b;

	return compare_numbers(second->seconds, first->seconds);
}

void time_add_verdict(const struct time_split *split, struct result *result)
{
	const double *seconds = split->seconds;
	struct verdict verdicts[] = {
		{ "cpu-bound", "running", explain_cpu,
		  measured_but_for(split->io_kernel + split->lock_running), time_computing(split) },
		{ "io-bound", "on IO", explain_io, QUALITY_ESTIMATED,
		  seconds[USE_DISK] + seconds[USE_NETWORK] + seconds[USE_PIPE] + split->io_kernel },
		{ "lock-bound", "on locks", explain_lock, QUALITY_ESTIMATED,
		  seconds[USE_LOCK] + split->lock_running + split->lock_queued },
		{ "sleeping", "asleep", explain_sleep, QUALITY_ESTIMATED, seconds[USE_SLEEP] },
		{ "cpu-starved", "waiting for a CPU", explain_starved,
		  measured_but_for(split->lock_queued),
		  seconds[USE_CPU_WAIT] - split->lock_queued },
	};
	const struct verdict *first = &verdicts[0], *second = &verdicts[1];
	const char *rival = "", *unknown = "";

	qsort(verdicts, ARRAY_SIZE(verdicts), sizeof(verdicts[0]), by_share);

	struct explanation why = first->explain(split, result);
	bool close = second->seconds > CLOSE_SECOND * first->seconds;

	if (close)
		rival = result_printf(result, " A close second is %s, with %s.", second->kind,
				      figure_percent(time_percent(split, second->seconds)).text);
	if (seconds[USE_OTHER] > first->seconds)
		unknown = result_printf(
			result, " Treat this with care: %s went to waits of no known kind.",
			figure_percent(time_percent(split, seconds[USE_OTHER])).text);

	struct own_place place = why.wait ? why.wait->place.code : (struct own_place){ 0 };
	double percent = time_percent(split, first->seconds);
	struct row *finding = result_add_finding(
		result,
		&(struct finding){
			.kind = first->kind,
			.summary = result_printf(
				result, "%s of the working threads' time was spent %s.%s%s%s",
				figure_percent(percent).text, first->activity, why.detail, rival,
				unknown),
			.advice = why.advice,
			.percent = percent,
			.quality = first->quality,
			.symbol = place.symbol,
			.file = place.file,
			.line = place.line,
		});

	row_set_text(finding, "close_second", close ? second->kind : NULL);
}
