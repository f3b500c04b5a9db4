/* What to ask of the kernel for a sampling run. */
#include "base/clock.h"
#include "base/error.h"
#include "capture/sampling/off_cpu.h"
#include "capture/sampling/registers.h"
#include "capture/sampling/sampler.h"
#include "capture/trace/tracer.h"
#include "event/drivers.h"
#include "event/open.h"
#include "event/trial.h"
#include "host/access.h"
#include "host/machine.h"

#define DWARF_STACK_SIZE 8192
/* By itself the driver hands a trace over when half of its buffer is full, seconds late. */
#define TRACE_PIECE_SIZE (32 << 10)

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

/* A precise sample's address is not the one that its registers and its copy of the stack go with.
 */
static const char *cpu_time_event(const struct capture_request *request)
{
	bool needs_registers = request->registers || request->call_graph == CALL_GRAPH_UNWIND ||
			       request->call_graph == CALL_GRAPH_DWARF;

	return needs_registers ? "cycles" : "cycles:P";
}

static int add_request(struct sampler *sampler, const struct capture_request *request,
		       struct tacho_error *err)
{
	struct event_list *list = &sampler->list;

	list->tables = request->tables;

	int status = event_list_parse(list, request->events ?: cpu_time_event(request), err);

	if (status == -ENOMEM || status == -EACCES || status == -ENODEV)
		return status;
	if (status < 0)
		return CAPTURE_BAD_REQUEST;
	while (sampler->events.len < list->events.len) {
		size_t index = sampler->events.len;
		struct sampled_event event = { list->events.at[index], .request = *request };

		if (!request->events)
			event.asked.name = "cycles";
		if (attr_reads_counts(&list->events.at[event.asked.leader].attr) &&
		    event.asked.leader != index)
			event.role = EVENT_COUNTED;
		else
			set_rate(sampler, &event.asked.attr, request);
		if (vec_push(&sampler->events, event) < 0)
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

/*
 * A task may map its code on one CPU and run it on another, so each CPU must report maps. A group
 * cannot do that, since it may have to be opened for each thread; nor can a trace, which the kernel
 * disables while its buffer is full.
 */
static bool needs_tracker(const struct sampler *sampler)
{
	const struct ids *chosen = &target_spec(sampler->target)->cpus;

	vec_for_each(event, &sampler->events)
		if (attr_reads_counts(&event->asked.attr) ||
		    (event->asked.request == 0 && event->request.aux_size))
			return true;
	vec_for_each(cpu, &sampler->cpus) {
		bool covered = false;

		vec_for_each(event, &sampler->events)
			covered |= event->asked.request == 0 &&
				   event_covers_cpu(&event->asked, cpu->number);
		if (!covered || (chosen->len && !ids_contain(chosen, cpu->number)))
			return true;
	}
	return false;
}

static int add_own_event(struct sampler *sampler, enum event_role role,
			 const struct capture_request *request)
{
	bool tracker = role == EVENT_TRACKER;
	struct event event = event_of_type(
		PERF_TYPE_SOFTWARE, tracker ? PERF_COUNT_SW_DUMMY : PERF_COUNT_SW_CONTEXT_SWITCHES);

	event.name = tracker ? "dummy" : CAPTURE_OFF_CPU;
	event.request = SIZE_MAX;
	event.leader = sampler->events.len;
	event.attr.sample_period = 1;
	event.attr.exclude_kernel = event.attr.exclude_hv = 1;
	return vec_push(&sampler->events,
			(struct sampled_event){ event, .request = *request, .role = role });
}

static void ask_for_stacks(struct perf_event_attr *attr, const struct capture_request *request)
{
	if (request->call_graph == CALL_GRAPH_NONE)
		return;
	attr->sample_type |= PERF_SAMPLE_CALLCHAIN;
	if (request->call_graph == CALL_GRAPH_FRAME_POINTERS) {
		attr->sample_max_stack = (uint16_t)request->stack_limit;
	} else if (request->call_graph == CALL_GRAPH_LBR) {
		attr->sample_type |= PERF_SAMPLE_BRANCH_STACK;
		attr->branch_sample_type = PERF_SAMPLE_BRANCH_USER | PERF_SAMPLE_BRANCH_CALL_STACK |
					   PERF_SAMPLE_BRANCH_NO_FLAGS |
					   PERF_SAMPLE_BRANCH_NO_CYCLES;
	} else {
		uint32_t usual = request->call_graph == CALL_GRAPH_DWARF ? DWARF_STACK_SIZE :
									   CAPTURE_STACK_LIMIT;

		attr->sample_type |= PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
		attr->sample_regs_user = REGISTERS_GENERAL;
		attr->exclude_callchain_user = 1;
		attr->sample_stack_user = request->stack_limit ?: usual;
	}
}

static void ask_for_details(struct perf_event_attr *attr, const struct capture_request *request)
{
	attr->sample_type |= request->sample_type;
	attr->aux_watermark = request->aux_size ? TRACE_PIECE_SIZE : 0;
	/* Asked for its period, a software event ignores a fixed one and samples every time. */
	if (attr->freq)
		attr->sample_type |= PERF_SAMPLE_PERIOD;
	if (attr->type == PERF_TYPE_TRACEPOINT)
		attr->sample_type |= PERF_SAMPLE_RAW | PERF_SAMPLE_CPU;
	if (request->registers) {
		attr->sample_type |= PERF_SAMPLE_REGS_USER;
		attr->sample_regs_user = REGISTERS_GENERAL;
	}
	if (request->stack_top && request->call_graph == CALL_GRAPH_NONE) {
		attr->sample_type |= PERF_SAMPLE_STACK_USER;
		attr->sample_stack_user = request->stack_top;
	}
	if (request->branches) {
		attr->sample_type |= PERF_SAMPLE_BRANCH_STACK;
		attr->branch_sample_type = request->branches;
	}
	ask_for_stacks(attr, request);
}

static void describe_waits(struct perf_event_attr *attr)
{
	attr->sample_type |= PERF_SAMPLE_ADDR | PERF_SAMPLE_PERIOD | PERF_SAMPLE_CALLCHAIN |
			     PERF_SAMPLE_RAW | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
	attr->sample_regs_user = REGISTERS_SP_AND_IP;
	attr->sample_stack_user = OFF_CPU_STACK_SIZE;
}

static void set_attributes(const struct sampler *sampler, size_t index,
			   const struct capture_request *all)
{
	struct sampled_event *sampled = &sampler->events.at[index];
	struct perf_event_attr *attr = &sampled->asked.attr;
	enum target_kind kind = target_kind(sampler->target);

	attr->size = sizeof(*attr);
	attr->sample_type |= PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME;
	if (sampler->events.len > 1)
		attr->sample_type |= PERF_SAMPLE_IDENTIFIER;
	if ((kind == TARGET_CPUS || all->registers || all->data_maps) &&
	    sampled->role != EVENT_OFF_CPU)
		attr->sample_type |= PERF_SAMPLE_CPU;
	if (sampled->role == EVENT_SAMPLED)
		ask_for_details(attr, &sampled->request);
	else if (sampled->role == EVENT_OFF_CPU)
		describe_waits(attr);
	attr->sample_id_all = 1;
	attr->read_format = attr_reads_counts(attr) ?
				    SAMPLER_GROUP_FORMAT :
				    PERF_FORMAT_TOTAL_TIME_RUNNING | EVENT_FORMAT_LOST;
	attr->disabled = sampled->asked.leader == index;
	attr->enable_on_exec = attr->disabled && kind == TARGET_COMMAND;
	attr->inherit = !all->no_inherit &&
			(kind == TARGET_COMMAND || target_spec(sampler->target)->pids.len);
	/* So that the times of tacho's own samples fit in with the kernel's. */
	attr->use_clockid = all->off_cpu || all->monotonic;
	attr->clockid = attr->use_clockid ? CLOCK_MONOTONIC : 0;
	if (!sampler_tracks(sampler, sampled))
		return;
	attr->mmap = attr->mmap2 = attr->comm = attr->comm_exec = attr->task = 1;
	attr->build_id = 1;
	/* perf finds the unwind tables for its copies of stacks through the maps of data. */
	attr->mmap_data = all->data_maps || all->call_graph == CALL_GRAPH_DWARF;
	attr->context_switch = all->switches;
}

/* The kernel would take cycles and give no sample. */
static void replace_silent_cycles(struct sampler *sampler)
{
	struct sampled_event *first = sampler->events.at;

	if (first->request.events || !first->used.pmu || first->used.attr.branch_sample_type ||
	    !trial_cycles_stand_still())
		return;
	machine_explain_silence(&sampler->no_cycles);
	sampler_use_timer(&first->used);
}

int sampler_plan(struct sampler *sampler, struct target *target,
		 const struct capture_request *requests, size_t count, struct tacho_error *err)
{
	struct capture_request all = { 0 };
	int status = add_cpus(sampler, err);

	sampler->target = target;
	for (size_t i = 0; status == 0 && i < count; i++) {
		status = add_request(sampler, &requests[i], err);
		if (requests[i].call_graph == CALL_GRAPH_DWARF)
			all.call_graph = CALL_GRAPH_DWARF;
		all.registers |= requests[i].registers;
		all.data_maps |= requests[i].data_maps;
		all.switches |= requests[i].switches;
		all.no_inherit |= requests[i].no_inherit;
		all.monotonic |= requests[i].monotonic;
		all.off_cpu |= requests[i].off_cpu;
	}
	if (status < 0)
		return status;
	if (all.off_cpu && target_kind(target) == TARGET_CPUS) {
		error_describe(err, EINVAL, "--off-cpu cannot be combined with -a, -C or -G");
		error_remedy(err, "name a command, or processes with -p");
		return CAPTURE_BAD_REQUEST;
	}
	sampler->has_tracker = needs_tracker(sampler);
	if ((all.off_cpu && add_own_event(sampler, EVENT_OFF_CPU, &all) < 0) ||
	    (sampler->has_tracker && add_own_event(sampler, EVENT_TRACKER, &all) < 0))
		return error_no_memory(err);
	for (size_t i = 0; i < sampler->events.len; i++) {
		set_attributes(sampler, i, &all);
		sampler->events.at[i].used = sampler->events.at[i].asked;
	}
	replace_silent_cycles(sampler);
	return 0;
}

void sampler_use_timer(struct event *event)
{
	event->name = "cpu-clock";
	event->attr.type = PERF_TYPE_SOFTWARE;
	event->attr.config = PERF_COUNT_SW_CPU_CLOCK;
	event->attr.precise_ip = 0;
	event->most_precise = event->some_cores = false;
	event->pmu = NULL;
}

bool sampler_can_trace(const struct sampler *sampler)
{
	const struct sampled_event *first = sampler->events.at;
	const struct perf_event_attr *attr = &first->asked.attr;

	/* What is denied to IBS alone is better had from cycles or the timer. */
	return !first->opened && !driver_is_ibs(&first->asked) && !attr->exclude_user &&
	       !(attr->sample_type & ~TRACER_FIELDS) &&
	       (event_is_clock(&first->asked) || (attr_counts_cycles(attr) && attr->freq));
}

int sampler_plan_tracing(struct sampler *sampler, struct recording *recording)
{
	struct sampled_event *first = sampler->events.at;
	struct perf_event_attr *attr = &first->used.attr;

	sampler->traces = true;
	first->used = first->asked;
	sampler_use_timer(&first->used);

	uint64_t frequency = attr->freq ? attr->sample_freq : NS_PER_S / attr->sample_period;

	sampler->frequency_limit = 0;
	if (first->request.default_rate)
		frequency = min_of(frequency, (uint64_t)TRACER_USUAL_FREQUENCY);
	if (frequency > TRACER_MAX_FREQUENCY)
		frequency = sampler->frequency_limit = TRACER_MAX_FREQUENCY;
	attr->freq = attr->exclude_kernel = attr->exclude_hv = 1;
	attr->sample_freq = max_of(frequency, UINT64_C(1));
	attr->sample_type |= PERF_SAMPLE_PERIOD;
	attr->mmap_data = first->request.data_maps || first->request.call_graph == CALL_GRAPH_DWARF;
	/* Only the kernel walks frame pointers, and unwinding finds all that they would. */
	if (first->request.call_graph == CALL_GRAPH_FRAME_POINTERS)
		ask_for_stacks(attr, &(struct capture_request){ .call_graph = CALL_GRAPH_UNWIND });
	return sampler_list_events(sampler, recording);
}
