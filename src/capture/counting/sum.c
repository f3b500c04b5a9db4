/* From the readings of events at sites to counts. */
#include "base/clock.h"
#include "capture/counting/state.h"
#include "host/machine.h"

/* One task's events on two types of core start and are read a moment apart. */
#define CORE_TYPE_SLACK 1000

static const struct gap no_counter = {
	"the PMU never had enough free counters for the event's group, or the run ended before its "
	"turn",
	"count fewer events at once, or run for longer; sudo sysctl kernel.nmi_watchdog=0 frees "
	"one "
	"counter",
};
static const struct gap never_enabled = { "the run ended before the counting began",
					  "shorten the delay" };
static const struct gap kernel_left_out = { "it happens in the kernel, which was left out",
					    "drop :u or --all-user" };

static const struct gap one_core_type = {
	"they are scaled as if the task had always run on their type of core",
	"name the event without its PMU, and add --no-merge",
};

struct sum {
	double number;
	enum quality quality;
	uint64_t enabled_ns, running_ns;
	uint64_t starved_ns; /* enabled in places where it never ran */
	bool wanted, opened, evicted, partial, one_core_type;
	const struct tacho_error *refusal;
};

bool event_is_blind(const struct event *event)
{
	if (!event_needs_kernel(event) || !event->attr.exclude_kernel)
		return false;
	/* A system call's tracepoints fire with the registers of user space. */
	return event->attr.type != PERF_TYPE_TRACEPOINT ||
	       (event->kernel_denied && !text_after(event->name, "syscalls:"));
}

static void add_reading(struct sum *sum, struct reading reading, double scale)
{
	struct value value = reading_scale(reading);

	sum->enabled_ns += reading.enabled_ns;
	sum->running_ns += reading.running_ns;
	if (!value_present(value)) {
		sum->starved_ns += reading.enabled_ns;
		return;
	}
	sum->number += value.number * scale;
	sum->quality = quality_worst(sum->quality, value.quality);
}

static struct reading reading_of(const struct slot *slot, enum counting_period period)
{
	return period == COUNTING_TOTAL ? slot->now : reading_since(slot->now, slot->reported);
}

/*
 * A task's event on one type of core also waits while the task is on the others, which is no reason
 * to scale it. It gets its part of the time for which none of its request's events was counting.
 */
static struct reading share_among_core_types(const struct counting *counting,
					     const struct site *site, size_t index,
					     enum counting_period period, bool *alone)
{
	struct reading own = reading_of(&site->slots[index], period), all = { 0 };
	size_t types = 0;

	for (size_t i = 0; i < counting->events.len; i++) {
		if (counting->events.at[i].event.request !=
		    counting->events.at[index].event.request)
			continue;
		all = reading_add_core_type(all, reading_of(&site->slots[i], period));
		types++;
	}
	*alone = types == 1;
	if (all.running_ns + all.enabled_ns / CORE_TYPE_SLACK >= all.enabled_ns)
		own.enabled_ns = own.running_ns;
	else if (all.running_ns)
		own.enabled_ns = (uint64_t)((double)own.running_ns * (double)all.enabled_ns /
					    (double)all.running_ns);
	return own;
}

/* Adds the events @indexes, which are one request's, at @site. */
static void add_site(struct sum *sum, const struct counting *counting, const struct site *site,
		     const struct ids *indexes, enum counting_period period)
{
	vec_for_each(index, indexes) {
		const struct counted_event *counted = &counting->events.at[*index];
		const struct slot *slot = &site->slots[*index];
		bool roams = counted->event.some_cores && site->at.cpu < 0;

		sum->wanted |= slot->wanted;
		sum->opened |= slot->opened;
		sum->evicted |= slot->evicted;
		if (slot->wanted && !slot->opened) {
			sum->refusal = &counted->refusal;
			sum->partial |= !roams;
		}
		add_reading(sum,
			    roams ? share_among_core_types(counting, site, (size_t)*index, period,
							   &sum->one_core_type) :
				    reading_of(slot, period),
			    counted->event.scale);
	}
}

static struct gap gap_of(struct tallies *tallies, const struct tacho_error *err)
{
	return (struct gap){ tallies_string(tallies, err->message),
			     tallies_string(tallies, err->remedy) };
}

static void set_value(struct count *count, const struct sum *sum)
{
	uint64_t counted_ns = sum->enabled_ns - sum->starved_ns;

	count->running_ns = (double)sum->running_ns;
	count->running_percent =
		reading_running_percent((struct reading){ 0, sum->enabled_ns, sum->running_ns });
	if (sum->evicted || (sum->starved_ns && !counted_ns)) {
		count->running_percent = 0;
		count->gap = no_counter;
		return;
	}
	count->value.number = sum->number;
	count->value.quality = sum->partial ? QUALITY_ESTIMATED : sum->quality;
	if (sum->starved_ns) {
		count->value.number *= (double)sum->enabled_ns / (double)counted_ns;
		count->value.quality = quality_worst(count->value.quality, QUALITY_SCALED);
	}
	/* Scaling does not make parts of events. */
	if (!count->value.unit)
		count->value.number = round(count->value.number);
}

/* A hypervisor may filter an event, which then opens, runs and reads 0. */
static bool may_be_filtered(const struct counting *counting, const struct event *event,
			    const struct sum *sum)
{
	return counting->in_guest && event_needs_core_pmu(event) && sum->number == 0 &&
	       sum->running_ns && !event->attr.exclude_user && !event->attr.exclude_host;
}

/* Code that runs has cycles and branches, and a program that starts also has misses. */
static bool cannot_be_0(const struct counting *counting, const struct event *event,
			const struct sum *sum, enum counting_period period)
{
	uint32_t id = (uint32_t)event->attr.config;
	bool from_start = period == COUNTING_TOTAL && sum->quality == QUALITY_MEASURED &&
			  target_kind(counting->target) == TARGET_COMMAND &&
			  !counting->options.paused && counting->options.split == SPLIT_NONE;
	bool steady = id == PERF_COUNT_HW_CPU_CYCLES || id == PERF_COUNT_HW_INSTRUCTIONS ||
		      id == PERF_COUNT_HW_BRANCH_INSTRUCTIONS || id == PERF_COUNT_HW_REF_CPU_CYCLES;

	return event->attr.type == PERF_TYPE_HARDWARE &&
	       (from_start ||
		(steady && !event->attr.exclude_kernel && sum->running_ns >= NS_PER_MS));
}

static void fill_count(const struct counting *counting, const struct event *event,
		       const struct sum *sum, enum counting_period period, struct tallies *tallies,
		       struct count *count)
{
	struct tacho_error silence;

	if (sum->refusal)
		count->gap = gap_of(tallies, sum->refusal);
	if (!sum->opened) {
		int code = sum->refusal ? sum->refusal->code : 0;

		if (code && code != EACCES && code != EPERM && code != EBUSY && code != ENOSPC)
			count->value.quality = QUALITY_UNSUPPORTED;
	} else if (event_is_blind(event)) {
		count->running_ns = (double)sum->running_ns;
		count->gap = event->kernel_denied ? gap_of(tallies, &counting->kernel_denial) :
						    kernel_left_out;
	} else if (!counting->was_enabled) {
		count->gap = never_enabled;
	} else if (may_be_filtered(counting, event, sum) &&
		   cannot_be_0(counting, event, sum, period)) {
		machine_explain_silence(&silence);
		count->value.quality = QUALITY_UNSUPPORTED;
		count->gap = gap_of(tallies, &silence);
	} else {
		set_value(count, sum);
		count->maybe_filtered = period == COUNTING_TOTAL &&
					counting->options.split == SPLIT_NONE &&
					may_be_filtered(counting, event, sum);
		if (sum->one_core_type && count->value.quality == QUALITY_SCALED &&
		    !counting->options.each_pmu)
			count->gap = one_core_type;
		/* The clocks count all of a task's time, whatever is excluded. */
		count->user_only = event->kernel_denied && !event_is_clock(event) &&
				   event->attr.type != PERF_TYPE_TRACEPOINT;
		if (count->user_only && !count->gap.cause)
			count->gap = gap_of(tallies, &counting->kernel_denial);
	}
}

static struct count start_count(const struct counting *counting, const struct event *event,
				struct tallies *tallies)
{
	struct count count = count_of(tallies_string(tallies, event->name));
	bool shared = event->pmu && event->pmu->shared;
	const struct target_spec *spec = target_spec(counting->target);

	count.request = event->request;
	count.value.unit = tallies_string(tallies, event->unit);
	count.machine_wide =
		shared && (spec->cgroup || target_kind(counting->target) != TARGET_CPUS);
	if (counting->options.each_pmu && event->pmu && (event->some_cores || shared))
		count.pmu = tallies_string(tallies, event->pmu->name);
	return count;
}

int sum_sites(const struct counting *counting, struct site *const *sites, size_t site_count,
	      enum counting_period period, struct tallies *tallies, struct tally *tally)
{
	vec_for_each(indexes, &counting->parts) {
		const struct counted_event *counted = &counting->events.at[indexes->at[0]];
		struct count count = start_count(counting, &counted->event, tallies);
		struct sum sum = { 0 };

		for (size_t i = 0; i < site_count; i++)
			add_site(&sum, counting, sites[i], indexes, period);
		vec_for_each(index, indexes)
			if (!counted->opened)
				counted = &counting->events.at[*index];
		if (counted->event.attr.type == EVENT_TYPE_TIME)
			count.gap = (struct gap){ "it is known for processes, not for CPUs", "" };
		else if (sum.wanted)
			fill_count(counting, &counted->event, &sum, period, tallies, &count);
		else if (tally->scope.split == SPLIT_NONE && counting->cgroups.len <= 1 &&
			 !target_spec(counting->target)->cgroup)
			count.gap = (struct gap){ "its PMU serves none of what was measured", "" };
		else
			continue;
		if (vec_push(&tally->counts, count) < 0)
			return -ENOMEM;
	}
	return 0;
}
