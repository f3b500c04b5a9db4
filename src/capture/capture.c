#include "capture/capture.h"

#include "base/error.h"
#include "capture/existing.h"
#include "capture/quality.h"
#include "capture/sampler.h"
#include "stream/losses.h"
#include "stream/order.h"

struct capture {
	struct sampler sampler;
	struct recording recording;
	struct encoder own; /* records that tacho made, and has yet to deliver */
	struct order order;
	const struct record_sink *sink; /* of the drain that is going on */
	struct losses losses;
	struct capture_quality quality;
};

int capture_open(struct target *target, const struct capture_request *requests, size_t count,
		 struct capture **opened, struct tacho_error *err)
{
	auto_capture struct capture *capture = calloc(1, sizeof(*capture));

	if (!capture)
		return error_no_memory(err);
	capture->order.recording = &capture->recording;

	int status = sampler_plan(&capture->sampler, target, requests, count, err);

	if (status == 0)
		status = sampler_open(&capture->sampler, &capture->recording, err);
	if (status < 0)
		return status;
	/* In this order, so that no map falls between the two. */
	if (target_kind(target) != TARGET_COMMAND)
		sampler_enable(&capture->sampler, true);
	existing_encode(target, &capture->recording, &capture->own);
	quality_start(&capture->quality, &capture->sampler);
	*opened = take_pointer(capture);
	return 0;
}

void capture_free(struct capture *capture)
{
	sampler_free(&capture->sampler);
	recording_free(&capture->recording);
	encoder_free(&capture->own);
	order_free(&capture->order);
	free(capture);
}

struct recording *capture_recording(struct capture *capture)
{
	return &capture->recording;
}

struct pollfd *capture_descriptors(struct capture *capture, size_t *count)
{
	*count = capture->sampler.cpus.len;
	return capture->sampler.polls;
}

static int take_record(void *context, const struct record *record, struct tacho_error *err)
{
	struct capture *capture = context;

	losses_count(&capture->losses, record);
	if (record->kind == RECORD_SAMPLE &&
	    capture->sampler.events.at[record->event].asked.request == 0) {
		capture->quality.samples++;
		capture->quality.period += record->sample.period;
	}
	return order_add(&capture->order, record, capture->sink, err);
}

static int deliver_own(struct capture *capture, struct tacho_error *err)
{
	struct cursor all = cursor_over(capture->own.bytes.at, capture->own.bytes.len, 0);
	int status = capture->own.failed ? error_no_memory(err) : 0;

	while (status == 0 && cursor_left(&all)) {
		const struct perf_event_header *header = (const void *)(all.data + all.at);
		struct cursor one = cursor_slice(&all, header->size);
		struct record record;

		record_decode(&capture->recording, &one, &record);
		status = take_record(capture, &record, err);
	}
	encoder_free(&capture->own);
	return status;
}

int capture_drain(struct capture *capture, const struct record_sink *sink, struct tacho_error *err)
{
	struct record_sink unordered = { take_record, capture };

	capture->sink = sink;
	sampler_update_polls(&capture->sampler);
	quality_look(&capture->quality, &capture->sampler, false);

	int status = deliver_own(capture, err);

	vec_for_each(cpu, &capture->sampler.cpus)
		if (status == 0 && cpu->ring.page)
			status = ring_drain(&cpu->ring, &capture->recording, &unordered, err);
	return status < 0 ? status : order_end_round(&capture->order, sink, err);
}

int capture_stop(struct capture *capture, const struct record_sink *sink, struct tacho_error *err)
{
	sampler_enable(&capture->sampler, false);
	quality_look(&capture->quality, &capture->sampler, true);

	struct sampler_counts counts = sampler_read(&capture->sampler);
	int status = capture_drain(capture, sink, err);

	capture->quality.running_ns = counts.running_ns;
	/* The kernel tells of a loss with the next record that fits, and there may have been none.
	 */
	if (counts.lost > capture->losses.lost)
		encode_record(&capture->own, &capture->recording.events.at[0].attr,
			      &(struct record){ .kind = RECORD_LOST,
						.lost = counts.lost - capture->losses.lost });
	if (status == 0)
		status = deliver_own(capture, err);
	return status < 0 ? status : order_flush(&capture->order, sink, err);
}

void capture_describe(const struct capture *capture, struct result *result)
{
	row_set_text(row_child(result_top(result), "sampling"), "event",
		     capture->recording.events.at[0].name);
	quality_describe(&capture->quality, &capture->sampler, result);
	losses_describe(&capture->losses, result);
}
