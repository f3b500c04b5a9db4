/* What to ask of the kernel for a sampling run. */
#include "base/error.h"
#include "capture/sampler.h"
#include "event/open.h"
#include "host/access.h"
#include "host/machine.h"

static void set_rate(struct sampler *sampler, struct perf_event_attr *attr,
		     const struct capture_request *request)
{
	if (!attr->sample_period && request->default_rate &&
	    (attr->type == PERF_TYPE_TRACEPOINT || attr->type == PERF_TYPE_BREAKPOINT))
		attr->sample_period = 1;
	if (!attr->sample_period) { /* unless the event's own terms gave one */
		attr->freq = request->frequency != 0;
		attr->sample_period = attr->freq ? request->frequency : request->period;
	}
	if (!attr->freq)
		return;

	int limit = access_setting("perf_event_max_sample_rate");

	if (limit <= 0 || attr->sample_freq <= (uint64_t)limit)
		return;
	if (attr->sample_freq != CAPTURE_MAX_FREQUENCY)
		sampler->frequency_limit = (uint64_t)limit;
	attr->sample_freq = (uint64_t)limit;
}

static int add_request(struct sampler *sampler, const struct capture_request *request,
		       struct tacho_error *err)
{
	struct event_list *list = &sampler->list;
	int status = event_list_parse(list, request->events ? request->events : "cycles:P", err);

	if (status < 0)
		return status == -ENOMEM ? status : CAPTURE_BAD_REQUEST;
	while (sampler->events.len < list->events.len) {
		struct event event = list->events.at[sampler->events.len];

		if (!request->events)
			event.name = "cycles";
		set_rate(sampler, &event.attr, request);
		if (vec_push(&sampler->events, (struct sampled_event){ .asked = event }) < 0)
			return error_no_memory(err);
	}
	return 0;
}

static int add_cpus(struct sampler *sampler, struct tacho_error *err)
{
	auto_vec struct ids online = { 0 };
	int status = machine_online_cpus(&online, err);

	vec_for_each(cpu, &online)
		if (vec_push(&sampler->cpus, (struct sampler_cpu){ .number = *cpu }) < 0)
			return error_no_memory(err);
	return status;
}

/* A task may map its code on one CPU and run it on another, so each CPU must report maps. */
static bool first_event_is_everywhere(const struct sampler *sampler)
{
	const struct ids *chosen = &target_spec(sampler->target)->cpus;

	vec_for_each(cpu, &sampler->cpus) {
		bool covered = false;

		vec_for_each(event, &sampler->events)
			covered |= event->asked.request == 0 &&
				   event_covers_cpu(&event->asked, cpu->number);
		if (!covered || (chosen->len && !ids_contain(chosen, cpu->number)))
			return false;
	}
	return true;
}

static int add_tracker(struct sampler *sampler)
{
	struct event tracker = {
		.name = "dummy",
		.request = sampler->list.requests,
		.leader = sampler->events.len,
		.attr = { .type = PERF_TYPE_SOFTWARE,
			  .config = PERF_COUNT_SW_DUMMY,
			  .sample_period = 1,
			  .exclude_kernel = 1,
			  .exclude_hv = 1 },
	};

	sampler->has_tracker = true;
	return vec_push(&sampler->events, (struct sampled_event){ .asked = tracker });
}

static void set_attributes(const struct sampler *sampler, size_t index)
{
	struct event *event = &sampler->events.at[index].asked;
	struct perf_event_attr *attr = &event->attr;
	enum target_kind kind = target_kind(sampler->target);

	attr->size = sizeof(*attr);
	attr->sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME;
	/* Asked for its period, a software event ignores a fixed one and samples every time. */
	if (attr->freq)
		attr->sample_type |= PERF_SAMPLE_PERIOD;
	if (sampler->events.len > 1)
		attr->sample_type |= PERF_SAMPLE_IDENTIFIER;
	if (kind == TARGET_CPUS)
		attr->sample_type |= PERF_SAMPLE_CPU;
	attr->sample_id_all = 1;
	attr->read_format = PERF_FORMAT_TOTAL_TIME_RUNNING | EVENT_FORMAT_LOST;
	attr->disabled = event->leader == index;
	attr->enable_on_exec = attr->disabled && kind == TARGET_COMMAND;
	attr->inherit = kind == TARGET_COMMAND || target_spec(sampler->target)->pids.len;
	if (event->request == (sampler->has_tracker ? sampler->list.requests : 0))
		attr->mmap = attr->mmap2 = attr->build_id = attr->comm = attr->comm_exec =
			attr->task = 1;
}

int sampler_plan(struct sampler *sampler, struct target *target,
		 const struct capture_request *requests, size_t count, struct tacho_error *err)
{
	int status = add_cpus(sampler, err);

	sampler->target = target;
	for (size_t i = 0; status == 0 && i < count; i++)
		status = add_request(sampler, &requests[i], err);
	if (status < 0)
		return status;
	if (!first_event_is_everywhere(sampler) && add_tracker(sampler) < 0)
		return error_no_memory(err);
	for (size_t i = 0; i < sampler->events.len; i++) {
		set_attributes(sampler, i);
		sampler->events.at[i].used = sampler->events.at[i].asked;
	}
	return 0;
}
