#include "capture/capture.h"

#include <sys/timerfd.h>

#include "base/error.h"
#include "capture/sampling/aux.h"
#include "capture/sampling/follow.h"
#include "capture/sampling/off_cpu.h"
#include "capture/sampling/quality.h"
#include "capture/sampling/refine.h"
#include "capture/sampling/registers.h"
#include "capture/sampling/survivors.h"
#include "stream/losses.h"
#include "stream/order.h"

/* Records go from the rings and from @own, through @order and @refiner, to the caller's sink. */
struct capture {
	struct sampler sampler;
	struct aux_buffers aux; /* their records go straight to the sink */
	struct follower follower;
	struct tracer *tracer; /* in place of the rings */
	struct off_cpu off_cpu;
	struct watch *watch;
	bool owns_watch;

	struct recording taken;
	struct encoder own; /* records that tacho made, and has yet to deliver */
	struct encoder trimmed;
	struct order order;
	struct refiner refiner;

	struct VEC_OF(struct pollfd) polls; /* one for each CPU, and a last one */
	int alarm_fd;
	struct losses losses;
	struct survivors survivors;
	struct capture_quality quality;
};

static int open_source(struct capture *capture, struct tacho_error *err)
{
	struct sampler *sampler = &capture->sampler;
	int status = sampler_open(sampler, &capture->taken, err);
	bool denied = status == -EACCES || status == -EPERM || status == -ENOSYS;

	if (status == 0) {
		status = aux_open(&capture->aux, sampler, err);
		if (status < 0)
			return status;
		/* In this order, so that no map falls between the two. */
		if (target_kind(sampler->target) != TARGET_COMMAND)
			sampler_enable(sampler, true);
		existing_encode(sampler->target, &capture->taken, &capture->own);
		return 0;
	}
	if (!denied || !sampler_can_trace(sampler) || !tracer_allowed(sampler->target))
		return status;
	if (sampler_plan_tracing(sampler, &capture->taken) < 0)
		return error_no_memory(err);
	return tracer_open(sampler->target, &capture->taken.events.at[0], &capture->tracer, err);
}

static int watch_waits(struct capture *capture, struct watch *given, struct tacho_error *err)
{
	const struct sampler *sampler = &capture->sampler;
	struct off_cpu *off_cpu = &capture->off_cpu;

	for (size_t i = 0; i < sampler->events.len; i++)
		if (sampler->events.at[i].role == EVENT_OFF_CPU)
			off_cpu->event = &capture->taken.events.at[i];
	if (!off_cpu->event)
		return 0;
	off_cpu->out = &capture->own;
	off_cpu->known.attr = capture->tracer ? &capture->taken.events.at[0].attr : NULL;
	capture->watch = given;
	capture->owns_watch = !given;

	int status = given ? 0 : watch_open(sampler->target, &capture->watch, err);

	if (status == 0 && !given)
		status = watch_start(capture->watch, err);
	if (status == 0)
		watch_observe(capture->watch, off_cpu_observer(off_cpu), !given);
	return status;
}

static int prepare_polls(struct capture *capture, struct tacho_error *err)
{
	bool alarmed = capture->owns_watch || capture->sampler.follows ||
		       refiner_patience_ns(&capture->refiner) != UINT64_MAX;
	size_t cpus = capture->sampler.cpus.len;

	if (!vec_extend(&capture->polls, cpus + 1))
		return error_no_memory(err);
	if (alarmed)
		capture->alarm_fd = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC);
	if (alarmed && capture->alarm_fd < 0)
		return error_errno(err, "cannot create a timer");
	sampler_update_polls(&capture->sampler, capture->polls.at);
	if (capture->tracer)
		capture->polls.at[0].fd = tracer_descriptor(capture->tracer);
	capture->polls.at[cpus] = (struct pollfd){ capture->alarm_fd, POLLIN };
	return 0;
}

static void set_alarm(const struct capture *capture, uint64_t after_ns)
{
	struct itimerspec alarm = { .it_value = ns_to_timespec(max_of(after_ns, UINT64_C(1))) };

	if (capture->alarm_fd >= 0)
		timerfd_settime(capture->alarm_fd, 0, &alarm, NULL);
}

int capture_open(struct target *target, const struct capture_request *requests, size_t count,
		 struct capture **opened, struct tacho_error *err)
{
	auto_capture struct capture *capture = calloc(1, sizeof(*capture));

	if (!capture)
		return error_no_memory(err);
	capture->alarm_fd = -1;
	capture->order.recording = &capture->taken;
	capture->taken.architecture = REGISTERS_ARCHITECTURE;

	int status = sampler_plan(&capture->sampler, target, requests, count, err);

	if (status == 0)
		status = open_source(capture, err);
	if (status == 0 && refiner_open(&capture->refiner, &capture->sampler, &capture->taken) < 0)
		status = error_no_memory(err);
	if (status == 0)
		status = watch_waits(capture, requests[0].watch, err);
	if (status == 0)
		status = prepare_polls(capture, err);
	if (status < 0)
		return status;
	quality_start(&capture->quality, &capture->sampler);
	set_alarm(capture, 0);
	*opened = take_pointer(capture);
	return 0;
}

void capture_free(struct capture *capture)
{
	tracer_free(capture->tracer);
	if (capture->owns_watch)
		watch_free(capture->watch);
	else if (capture->watch)
		watch_observe(capture->watch, (struct wait_observer){ 0 }, false);
	if (capture->alarm_fd >= 0)
		close(capture->alarm_fd);
	off_cpu_free(&capture->off_cpu);
	follower_stop(&capture->follower);
	refiner_free(&capture->refiner);
	aux_free(&capture->aux);
	sampler_free(&capture->sampler);
	recording_free(&capture->taken);
	encoder_free(&capture->own);
	encoder_free(&capture->trimmed);
	order_free(&capture->order);
	map_free(&capture->survivors.processes);
	spent_free(&capture->quality.spent);
	vec_free(&capture->polls);
	free(capture);
}

struct recording *capture_recording(struct capture *capture)
{
	return &capture->refiner.given;
}

struct pollfd *capture_descriptors(struct capture *capture, size_t *count)
{
	*count = capture->polls.len;
	return capture->polls.at;
}

static int put_in_order(void *context, const struct record *record, struct tacho_error *err)
{
	struct capture *capture = context;
	struct record_sink refiner = refiner_sink(&capture->refiner);

	losses_count(&capture->losses, record);
	if (capture->watch && (record->kind == RECORD_FORK || record->kind == RECORD_SAMPLE))
		watch_adopt(capture->watch, record->task.pid);
	if (record->kind == RECORD_SAMPLE &&
	    capture->sampler.events.at[record->event].asked.request == 0) {
		capture->quality.samples++;
		capture->quality.period += record->sample.period;
	}
	if ((capture->sampler.follows && follower_notice(&capture->follower, record) < 0) ||
	    survivors_notice(&capture->survivors, record) < 0)
		return error_no_memory(err);
	return order_add(&capture->order, record, &refiner, err);
}

/* The kernel leaves room for the longest stack in every sample, and most of it is empty. */
static int take_from_ring(void *context, const struct record *record, struct tacho_error *err)
{
	struct capture *capture = context;
	struct encoder *out = &capture->trimmed;

	if (record->kind == RECORD_EXIT || record->kind == RECORD_NAME)
		off_cpu_end_wait(&capture->off_cpu, record->task.tid);
	if (record->kind != RECORD_SAMPLE || !record->sample.user_stack.size)
		return put_in_order(capture, record, err);
	refiner_foresee(&capture->refiner, record);
	encode_trimmed(out, record, sample_stack_copy(&record->sample));
	return encoder_deliver(out, &capture->taken, &(struct record_sink){ put_in_order, capture },
			       err);
}

static int deliver_own(struct capture *capture, struct tacho_error *err)
{
	return encoder_deliver(&capture->own, &capture->taken,
			       &(struct record_sink){ put_in_order, capture }, err);
}

static int drain_sources(struct capture *capture, struct tacho_error *err)
{
	struct sampler *sampler = &capture->sampler;

	if (capture->tracer)
		tracer_take(capture->tracer, &capture->own);
	else
		sampler_update_polls(sampler, capture->polls.at);

	int status = aux_drain(&capture->aux, sampler, &capture->refiner.sink, err) ?:
			     deliver_own(capture, err);

	vec_for_each(cpu, &sampler->cpus)
		if (status == 0 && cpu->ring.page)
			status = ring_drain(&cpu->ring, &capture->taken,
					    &(struct record_sink){ take_from_ring, capture }, err);
	return status < 0 ? status : deliver_own(capture, err);
}

int capture_drain(struct capture *capture, const struct record_sink *sink, struct tacho_error *err)
{
	struct record_sink refiner = refiner_sink(&capture->refiner);
	uint64_t pause_ns = refiner_patience_ns(&capture->refiner);

	if (capture->owns_watch)
		pause_ns = min_of(pause_ns, watch_poll(capture->watch));
	if (capture->sampler.follows)
		pause_ns = min_of(pause_ns, FOLLOW_INTERVAL_NS);
	sampler_step_aside(&capture->sampler);
	set_alarm(capture, pause_ns);
	capture->refiner.sink = *sink;
	quality_look(&capture->quality, false);

	int status = drain_sources(capture, err);

	if (status == 0 &&
	    follower_catch_up(&capture->follower, &capture->sampler, &capture->taken) < 0)
		status = error_no_memory(err);
	return status < 0 ? status : order_end_round(&capture->order, &refiner, err);
}

static struct sampler_counts stop_sources(struct capture *capture)
{
	sampler_enable(&capture->sampler, false);
	capture->aux.stopped = true;
	follower_stop(&capture->follower);
	quality_look(&capture->quality, true);
	if (!capture->tracer)
		return sampler_read(&capture->sampler);
	capture->quality.traced = tracer_stop(capture->tracer);
	return (struct sampler_counts){ capture->quality.traced.run_ns,
					capture->quality.traced.lost };
}

int capture_stop(struct capture *capture, const struct record_sink *sink, struct tacho_error *err)
{
	struct record_sink refiner = refiner_sink(&capture->refiner);
	struct sampler_counts counts = stop_sources(capture);
	int status = capture->owns_watch ? watch_stop(capture->watch, err) : 0;

	capture->refiner.sink = *sink;
	capture->quality.running_ns = counts.running_ns;
	capture->quality.counted = counts.counted;
	off_cpu_stop(&capture->off_cpu);
	if (status == 0)
		status = drain_sources(capture, err);
	/* The kernel tells of a loss with the next record that fits, and none may have come. */
	if (counts.lost > capture->losses.lost)
		encode_record(&capture->own, &capture->taken.events.at[0].attr,
			      &(struct record){ .kind = RECORD_LOST,
						.lost = counts.lost - capture->losses.lost });
	if (status == 0)
		status = deliver_own(capture, err);
	return status < 0 ? status : order_flush(&capture->order, &refiner, err);
}

/* A caller's watch finds them by itself. */
static bool tells_of_survivors(const struct capture *capture)
{
	const struct target *target = capture->sampler.target;

	return (!capture->watch || capture->owns_watch) && target_kind(target) != TARGET_CPUS &&
	       target_outcome(target)->end == TARGET_EXITED &&
	       (target_kind(target) == TARGET_COMMAND || !target_outcome(target)->command_ended);
}

void capture_describe(const struct capture *capture, struct result *result)
{
	const struct capture_request *request = &capture->sampler.events.at[0].request;
	struct loss_context context = { capture->sampler.traces, request->rate_options,
					request->ring_option };

	quality_describe(&capture->quality, &capture->sampler, result);
	losses_describe(&capture->losses, context, result);
	refiner_describe(&capture->refiner, result);
	follower_describe(&capture->follower, result);
	if (tells_of_survivors(capture))
		survivors_describe(&capture->survivors, result);
	if (capture->owns_watch)
		off_cpu_describe(&capture->off_cpu, watch_timeline(capture->watch), result);
}
