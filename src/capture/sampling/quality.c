#include "capture/sampling/quality.h"

#include <math.h>

#include "base/clock.h"
#include "base/figure.h"
#include "host/access.h"

#define LOOK_INTERVAL_NS (100 * NS_PER_MS)

/* With fewer samples to expect than this, their number says little. */
#define TELLING_SAMPLES 100
#define TELLING_KERNEL_PERCENT 1
#define GOOD_COVERAGE_PERCENT 80

static bool kernel_denied(const struct sampler *sampler)
{
	return sampler->events.at[0].used.kernel_denied;
}

void quality_look(struct capture_quality *quality, bool last)
{
	if (!last && clock_now_ns() < quality->next_look_ns)
		return;
	quality->next_look_ns = clock_now_ns() + LOOK_INTERVAL_NS;
	spent_look(&quality->spent);
}

void quality_start(struct capture_quality *quality, const struct sampler *sampler)
{
	if (kernel_denied(sampler) || sampler->traces)
		spent_start(&quality->spent, sampler->target);
}

/* NAN if the target used too little time to tell. */
static double kernel_percent(const struct capture_quality *quality, const struct target *target)
{
	const struct target_outcome *outcome = target_outcome(target);
	double user = ns_to_seconds(quality->spent.time.user_ns);
	double kernel = ns_to_seconds(quality->spent.time.kernel_ns);

	if (target_kind(target) == TARGET_COMMAND && outcome->command_ended) {
		user = timeval_to_seconds(outcome->usage.ru_utime);
		kernel = timeval_to_seconds(outcome->usage.ru_stime);
	}
	return user + kernel > 0 ? 100 * kernel / (user + kernel) : NAN;
}

static void note_missing_kernel(double percent, struct result *result)
{
	const char *summary = "Kernel code was not sampled.";
	struct tacho_error why = { 0 };

	if (!isnan(percent))
		summary = result_printf(
			result,
			"Kernel code was not sampled: the profile lacks %s of the CPU time.",
			figure_percent(percent).text);
	access_explain_perf(EACCES, ACCESS_KERNEL, 0, &why);
	result_note(result, summary, why.message, why.remedy);
}

/* The share of @seconds of CPU time that the samples stand for; NAN if the event does not tell. */
static double sampled_percent(const struct capture_quality *quality, const struct event *event,
			      double seconds, double missing_percent)
{
	if (event_is_clock(event))
		return 100 * ns_to_seconds(quality->period) / seconds;
	if (!attr_counts_cycles(&event->attr) || !quality->counted || isnan(seconds))
		return NAN;
	/* While the kernel tunes the period, a sample can claim a little more than has passed. */
	return (100 - missing_percent) *
	       min_of((double)quality->period / (double)quality->counted, 1.0);
}

static double cpu_seconds(const struct capture_quality *quality, const struct sampler *sampler)
{
	const struct target_outcome *outcome = target_outcome(sampler->target);
	enum target_kind kind = target_kind(sampler->target);
	double seconds = ns_to_seconds(quality->running_ns);
	const struct cpu_time *spent = &quality->spent.time;
	/* ptrace does not see threads and processes that live for less than a few looks. */
	bool misses = sampler->traces && sampler->events.at[0].asked.attr.inherit;

	if (misses && kind == TARGET_COMMAND && outcome->command_ended)
		seconds = max_of(seconds, timeval_to_seconds(outcome->usage.ru_utime) +
						  timeval_to_seconds(outcome->usage.ru_stime));
	else if (misses)
		seconds = max_of(seconds, ns_to_seconds(spent->user_ns + spent->kernel_ns));
	return kind != TARGET_CPUS && seconds > 0 ? seconds : NAN;
}

static const char *coverage_remedy(const struct sampler *sampler)
{
	if (sampler->traces)
		return sampler->refusal.remedy;
	if (sampler->events.at[0].request.rate_options)
		return "Sample more often with -F, or sample whole CPUs with -a.";
	return "'tacho record' can sample more often with -F, or whole CPUs with -a.";
}

static void describe_coverage(const struct capture_quality *quality, const struct sampler *sampler,
			      double missing_percent, struct result *result)
{
	const struct event *event = &sampler->events.at[0].used;
	struct row *sampling = row_child(result_top(result), "sampling");
	double real = cpu_seconds(quality, sampler);
	double percent = sampled_percent(quality, event, real, missing_percent);
	double expected = event->attr.freq ? real * (double)event->attr.sample_freq :
					     real * NS_PER_S / (double)event->attr.sample_period;

	row_set_real(sampling, "cpu_seconds", real);
	row_set_real(sampling, "sampled_percent", percent);
	if (expected >= TELLING_SAMPLES && !event->levels_chosen &&
	    percent + missing_percent < GOOD_COVERAGE_PERCENT)
		result_note(
			result,
			result_printf(result, "The samples stand for only %s of %s of CPU time.",
				      figure_percent(percent).text, figure_seconds(real).text),
			"Each new thread or process starts a whole interval away from its first "
			"sample, so short ones are missed; so is any time in which samples were "
			"lost or the machine itself was paused.",
			coverage_remedy(sampler));
}

static void note_tracing(const struct tracer_totals *traced, const struct sampler *sampler,
			 struct result *result)
{
	const struct tacho_error *denial = &sampler->refusal;
	struct tacho_error why = { 0 };

	result_note(result,
		    "Samples come from ptrace, which stops a thread for each. Time in the kernel "
		    "is shown at the code that entered it, and each sample adds a context switch.",
		    denial->message, denial->remedy);
	vec_for_each(event, &sampler->events)
		if (event->role == EVENT_SAMPLED && event->asked.request != 0)
			result_note(result,
				    result_printf(result, "%s was not sampled.", event->asked.name),
				    "ptrace can sample only CPU time.", NULL);
	if (sampler->frequency_limit)
		result_note(result,
			    result_printf(result,
					  "The frequency was lowered to %s samples a second.",
					  figure_count((double)sampler->frequency_limit).text),
			    "More stops would distort the program.", NULL);
	if (traced->refused) {
		access_explain_ptrace(traced->refused, &why);
		result_note(result, "Some threads could not be sampled.", why.message, why.remedy);
	}
	if (traced->spared_threads)
		result_note(result,
			    result_printf(result,
					  "Threads that were sampled for part of the run only: %s.",
					  figure_count((double)traced->spared_threads).text),
			    "A stop ended a system call of each early, as Ctrl-Z does, and it "
			    "could not be resumed safely. They were not stopped again.",
			    "Allow perf events, which stop nothing: 'tacho doctor' says how.");
	if (traced->killed)
		result_note(result, "Sampling ended before the run did.",
			    "The process tacho-tracer was killed.", NULL);
	if (traced->traced_execs)
		result_note(
			result, "A set-user-ID program may have run without its privileges.",
			"A sample was being taken as it started, and the kernel grants a traced "
			"process none.",
			"Run it again.");
}

static void note_compromises(const struct sampler *sampler, struct result *result)
{
	vec_for_each(name, &sampler->left_out)
		result_note(result, result_printf(result, "%s was not counted.", *name),
			    sampler->refusal.message, NULL);
	if (sampler->no_cycles.message[0])
		result_note(result, "Samples come from a timer (cpu-clock), in place of cycles.",
			    sampler->no_cycles.message, sampler->no_cycles.remedy);
	if (sampler->frequency_limit)
		result_note(result,
			    result_printf(result,
					  "The frequency was lowered to %s samples a second.",
					  figure_count((double)sampler->frequency_limit).text),
			    "kernel.perf_event_max_sample_rate allows no more.",
			    "sudo sysctl kernel.perf_event_max_sample_rate=FREQUENCY");
	if (sampler->ring_was_cut)
		result_note(result,
			    result_printf(result, "Each CPU's buffer for samples was cut to %s.",
					  figure_bytes((double)sampler->ring_size).text),
			    "This user may lock no more memory.",
			    "If samples are lost, raise the limit with ulimit -l, or with "
			    "sudo sysctl kernel.perf_event_mlock_kb=4096");
}

static const char *source_name(const struct sampler *sampler)
{
	const struct event *event = &sampler->events.at[0].used;

	if (sampler->traces)
		return "ptrace";
	/* Arm's cores accept the request for precision, and ignore it. */
	if (event->attr.precise_ip && event->pmu &&
	    (text_after(event->pmu->name, "cpu") || text_after(event->pmu->name, "ibs")))
		return "precise";
	if (event_is_clock(event))
		return "timer";
	return event->pmu || event_needs_core_pmu(event) ? "pmu" : "software";
}

void quality_describe(const struct capture_quality *quality, const struct sampler *sampler,
		      struct result *result)
{
	double missing = kernel_denied(sampler) ? kernel_percent(quality, sampler->target) : 0;
	const struct event *event = &sampler->events.at[0].used;
	struct row *sampling = row_child(result_top(result), "sampling");

	row_set_text(sampling, "event", event->name);
	row_set_text(sampling, "source", source_name(sampler));
	if (sampler->traces)
		note_tracing(&quality->traced, sampler, result);
	else
		note_compromises(sampler, result);
	if (kernel_denied(sampler) && !(missing < TELLING_KERNEL_PERCENT))
		note_missing_kernel(missing, result);
	describe_coverage(quality, sampler, missing, result);
	row_set_real(sampling, "missing_kernel_percent", kernel_denied(sampler) ? missing : NAN);
}
