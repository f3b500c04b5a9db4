#include "base/clock.h"
#include "base/error.h"
#include "capture/counting/state.h"
#include "event/open.h"
#include "host/access.h"
#include "host/cgroup.h"

#define THREADS_PERIOD_NS (10 * NS_PER_MS)
#define USUAL_PERIOD_NS (100 * NS_PER_MS)
#define LOOKS_AT_A_SHORT_RUN 20
#define FOLLOWING_SHARE 20 /* looking takes at most one part in so many of the time */

static int take_events(struct counting *counting, const struct event_list *list)
{
	size_t count = list->events.len;

	if (!count)
		return 0;
	if (!vec_extend(&counting->events, count) || !vec_extend(&counting->scratch, count) ||
	    !vec_extend(&counting->parts, counting->options.each_pmu ? count : list->requests))
		return -ENOMEM;
	for (size_t i = 0; i < count; i++) {
		const struct event *event = &list->events.at[i];

		counting->events.at[i].event = *event;
		if (vec_push(&counting->parts.at[counting->options.each_pmu ? i : event->request],
			     (int)i) < 0)
			return -ENOMEM;
	}
	return 0;
}

static int add_cgroup(struct counting *counting, const char *name, struct tacho_error *err)
{
	struct counted_cgroup *cgroup = vec_extend(&counting->cgroups, 1);

	if (!cgroup)
		return error_no_memory(err);
	cgroup->name = name && *name ? name : NULL;
	cgroup->fd = cgroup->name ? cgroup_open(name, err) : -1;
	return cgroup->name ? min_of(cgroup->fd, 0) : 0;
}

static int open_cgroups(struct counting *counting, struct tacho_error *err)
{
	const struct names *names = &counting->options.cgroups;
	int status =
		names->len ? 0 : add_cgroup(counting, target_spec(counting->target)->cgroup, err);

	vec_for_each(name, names)
		status = status ?: add_cgroup(counting, *name, err);
	return status;
}

static void close_sites(void *context)
{
	struct counting *counting = context;

	vec_for_each(site, &counting->sites) {
		site_close(*site);
		free(*site);
	}
	vec_for_each(witness, &counting->witnesses)
		group_close(&witness->clock);
	counting->sites.len = counting->witnesses.len = 0;
}

static void start_over(void *context)
{
	struct counting *counting = context;

	close_sites(counting);
	counting->descriptors_wanted = 0;
}

/* Out of descriptors, it goes on, to learn how many are needed. */
static int settle(struct counting *counting, int status, struct tacho_error *err)
{
	if (status == -ENOMEM)
		return error_no_memory(err);
	if (status != -EMFILE)
		return 0;
	counting->out_of_descriptors = true;
	close_sites(counting);
	return 0;
}

static int open_site(void *context, const struct target_site *at, struct tacho_error *err)
{
	struct counting *counting = context;

	return settle(counting,
		      at->cpu < 0 ? site_open_thread(counting, at) :
				    site_open_cpu(counting, at->cpu),
		      err);
}

static int open_sites(struct counting *counting, struct tacho_error *err)
{
	const struct counting_options *options = &counting->options;
	struct target_opener opener = { open_site, start_over, counting };
	enum target_kind kind = target_kind(counting->target);
	bool by_thread = options->split == SPLIT_THREAD;
	int status = 0;

	if (by_thread && kind == TARGET_CPUS)
		threads_follow(counting);
	else
		status = target_attach(counting->target, &opener, err);
	status = status ?: settle(counting, site_open_shared(counting), err);
	if (status == 0 && counting->out_of_descriptors)
		return event_explain_descriptors(counting->descriptors_wanted, err);
	return status;
}

static bool needs_usage(const struct counting *counting)
{
	bool needed = false;

	vec_for_each(counted, &counting->events) {
		const struct event *event = &counted->event;

		if (event->attr.type == EVENT_TYPE_TIME)
			needed |= event->attr.config != EVENT_DURATION;
		else if (event->attr.type == PERF_TYPE_SOFTWARE && counting->options.substitutes)
			needed |= !counted->opened || event_is_blind(event);
	}
	return needed && target_kind(counting->target) != TARGET_CPUS;
}

/* Whether the kernel starts the counting, at the command's exec. */
static bool starts_at_exec(const struct counting *counting)
{
	return target_kind(counting->target) == TARGET_COMMAND && !counting->options.paused;
}

int counting_open(struct target *target, const struct event_list *list,
		  const struct counting_options *options, struct counting **opened,
		  struct tacho_error *err)
{
	auto_counting struct counting *counting = calloc(1, sizeof(*counting));

	if (!counting)
		return error_no_memory(err);
	pthread_mutex_init(&counting->lock, NULL);
	counting->target = target;
	counting->options = *options;
	if (take_events(counting, list) < 0)
		return error_no_memory(err);

	int status = open_cgroups(counting, err) ?: open_sites(counting, err);

	if (status < 0)
		return status;
	vec_for_each(counted, &counting->events)
		if (counted->event.kernel_denied && !counting->kernel_denial.code)
			access_explain_perf(EACCES, ACCESS_KERNEL, 0, &counting->kernel_denial);
	counting_enable(counting, !options->paused);
	if (options->split == SPLIT_THREAD && target_kind(target) == TARGET_TASKS)
		spent_start(&counting->spent, target);
	counting->started = true;
	if (options->split == SPLIT_THREAD && target_kind(target) == TARGET_COMMAND &&
	    !options->no_inherit && counting->sites.len)
		births_start(counting);
	*opened = take_pointer(counting);
	return 0;
}

void counting_free(struct counting *counting)
{
	births_stop(counting);
	close_sites(counting);
	pthread_mutex_destroy(&counting->lock);
	usage_free(&counting->usage);
	spent_free(&counting->spent);
	vec_for_each(cgroup, &counting->cgroups)
		if (cgroup->fd >= 0)
			close(cgroup->fd);
	vec_for_each(part, &counting->parts)
		vec_free(part);
	vec_free(&counting->parts);
	vec_free(&counting->cgroups);
	vec_free(&counting->sites);
	vec_free(&counting->witnesses);
	vec_free(&counting->scratch);
	vec_free(&counting->events);
	free(counting);
}

int counting_check(const struct counting *counting, struct tacho_error *err)
{
	const struct tacho_error *refusal = NULL;

	vec_for_each(counted, &counting->events) {
		if (counted->opened || counted->event.attr.type == EVENT_TYPE_TIME)
			return 0;
		if (!refusal && counted->refusal.code)
			refusal = &counted->refusal;
	}
	if (!refusal || needs_usage(counting))
		return 0;
	if (err)
		*err = *refusal;
	return -refusal->code;
}

/* A command's run is timed by the target, and so leaves out the time taken to report it. */
uint64_t counting_now(const struct counting *counting)
{
	const struct target_outcome *outcome = target_outcome(counting->target);

	if (target_kind(counting->target) == TARGET_COMMAND && outcome->command_ended)
		return outcome->started_ns + outcome->elapsed_ns;
	return clock_now_ns();
}

uint64_t counting_active_ns(const struct counting *counting, uint64_t now)
{
	uint64_t since = counting->enabled_at_ns;

	if (starts_at_exec(counting))
		since = max_of(since, target_outcome(counting->target)->started_ns);
	return counting->earlier_active_ns + (counting->enabled && now > since ? now - since : 0);
}

void counting_enable(struct counting *counting, bool enable)
{
	LOCK_UNTIL_RETURN(counting);
	bool at_exec = !counting->started && starts_at_exec(counting);

	if (enable == counting->enabled)
		return;
	if (enable && !counting->was_enabled && needs_usage(counting))
		usage_start(&counting->usage, counting->target, at_exec);
	counting->enabled_at_ns = enable ? clock_now_ns() : counting->enabled_at_ns;
	vec_for_each(site, &counting->sites)
		if (!at_exec || (*site)->shared)
			site_enable(*site, enable);
	counting->earlier_active_ns = counting_active_ns(counting, counting_now(counting));
	counting->enabled = enable;
	counting->was_enabled = true;
}

uint64_t counting_follow(struct counting *counting)
{
	LOCK_UNTIL_RETURN(counting);
	enum target_kind kind = target_kind(counting->target);
	bool by_thread = counting->options.split == SPLIT_THREAD && !counting->births;
	uint64_t start = clock_now_ns();

	if (!by_thread && kind != TARGET_CPUS && !counting->usage.target)
		return UINT64_MAX;
	if (start < counting->follow_ns)
		return counting->follow_ns - start;
	if (by_thread)
		threads_follow(counting);
	else if (kind == TARGET_CPUS)
		cpus_follow(counting, false);
	usage_look(&counting->usage);

	uint64_t end = clock_now_ns();
	uint64_t period = by_thread ? THREADS_PERIOD_NS : USUAL_PERIOD_NS;
	uint64_t elapsed = target_outcome(counting->target)->elapsed_ns;

	/* What a thread does after the last look is lost, so a young run gets more of them. */
	if (counting->usage.target)
		period = min_of(period, max_of(elapsed / LOOKS_AT_A_SHORT_RUN, THREADS_PERIOD_NS));
	/* The wall clock also runs while tacho waits for a CPU, so one slow look proves little. */
	period = min_of(max_of(period, (end - start) * FOLLOWING_SHARE), 10 * period);
	counting->follow_ns = end + period;
	return period;
}

void counting_describe(const struct counting *counting, struct result *result)
{
	if (counting->changed_cpus)
		result_note(
			result, "Some CPUs were counted for part of the run only.",
			"CPUs went offline or came online, and each was counted from when tacho "
			"saw it.",
			"");
	threads_describe(counting, result);
}
