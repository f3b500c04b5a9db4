#include "capture/sampling/aux.h"

#include <sys/mman.h>

#include "base/clock.h"
#include "base/error.h"
#include "host/kernel.h"
#include "stream/spe/trace.h"

#define WORD sizeof(uint64_t)

/* The driver wants at least two pages. */
#define FEWEST_PAGES 2
/* To read two clocks without being preempted in between. */
#define CLOCK_ATTEMPTS 3

/* The event on this CPU of the first thread that has it, or -1. */
static int descriptor_of(const struct aux_buffer *buffer)
{
	vec_for_each(descriptor, &buffer->cpu->descriptors)
		if (descriptor->event == buffer->event)
			return descriptor->fd;
	return -1;
}

static void unmap_all(struct aux_buffers *buffers)
{
	vec_for_each(buffer, &buffers->all)
		if (buffer->bytes)
			kernel_munmap(take_pointer(buffer->bytes), buffers->size);
}

static int map_all(struct aux_buffers *buffers, size_t size)
{
	int status = 0;

	unmap_all(buffers);
	buffers->size = size;
	vec_for_each(buffer, &buffers->all) {
		const struct ring *ring = &buffer->cpu->ring;

		ring->page->aux_offset = (size_t)getpagesize() + ring->size;
		ring->page->aux_size = size;
		if (status == 0)
			status = kernel_mmap(descriptor_of(buffer), size, PROT_READ | PROT_WRITE,
					     (off_t)ring->page->aux_offset, &buffer->bytes);
	}
	return status;
}

int aux_open(struct aux_buffers *buffers, const struct sampler *sampler, struct tacho_error *err)
{
	uint32_t event = 0;

	while (event < sampler->events.len && (sampler->events.at[event].role != EVENT_SAMPLED ||
					       !sampler->events.at[event].request.aux_size))
		event++;
	if (event == sampler->events.len)
		return 0;
	vec_for_each(cpu, &sampler->cpus) {
		struct aux_buffer buffer = { cpu, event };

		if (descriptor_of(&buffer) >= 0 && vec_push(&buffers->all, buffer) < 0)
			return error_no_memory(err);
	}

	int status = map_all(buffers, sampler->events.at[event].request.aux_size);

	while ((status == -EPERM || status == -ENOMEM) &&
	       buffers->size > FEWEST_PAGES * (size_t)getpagesize())
		status = map_all(buffers, buffers->size / 2);
	if (status == 0)
		return 0;
	status = error_system(err, -status, "cannot map a buffer for the SPE trace");
	if (status == -EPERM)
		error_remedy(err, "raise the limit on locked memory (ulimit -l)");
	return status;
}

/* Delivers the encoder's bytes, of which the last @payload follow the record itself. */
static int deliver(struct encoder *out, struct record record, size_t payload,
		   const struct record_sink *sink, struct tacho_error *err)
{
	if (out->failed)
		return error_no_memory(err);
	record.task = (struct record_task){ -1, -1 };
	record.encoded = (struct span){ out->bytes.at, out->bytes.len - payload };
	record.trace = (struct span){ out->bytes.at + record.encoded.size, payload };
	out->bytes.len = 0;
	return sink->take(sink->context, &record, err);
}

/* What @clock read when the system counter was 0, by the page's rate for that counter. */
static uint64_t zero_of_clock(const struct perf_event_mmap_page *page, clockid_t clock)
{
	uint64_t zero = 0, shortest_ns = UINT64_MAX;

	for (int i = 0; i < CLOCK_ATTEMPTS; i++) {
		uint64_t before = clock_read_ns(clock);
		unsigned __int128 ticks = kernel_read_ticks();
		uint64_t taken_ns = clock_read_ns(clock) - before;

		if (taken_ns < shortest_ns) {
			shortest_ns = taken_ns;
			zero = before - (uint64_t)(ticks * page->time_mult >> page->time_shift);
		}
	}
	return zero;
}

/* The page leads from ticks to the scheduler's clock, even if the records have another one. */
static int announce_scale(struct encoder *out, const struct perf_event_mmap_page *page,
			  const struct perf_event_attr *attr, const struct record_sink *sink,
			  struct tacho_error *err)
{
	uint64_t wraps = page->cap_user_time_short && !attr->use_clockid;
	uint64_t scale[] = { page->time_shift,
			     page->cap_user_time_zero ? page->time_mult : 0,
			     attr->use_clockid ? zero_of_clock(page, attr->clockid) :
						 page->time_zero,
			     page->time_cycles,
			     page->time_mask,
			     page->cap_user_time_zero | wraps << 8 };

	encode_header(out, FILE_RECORD_TIME_SCALE, 0, sizeof(scale));
	encode_bytes(out, scale, sizeof(scale));
	return deliver(out, (struct record){ .type = FILE_RECORD_TIME_SCALE }, 0, sink, err);
}

static int announce_trace(struct encoder *out, uint32_t pmu, const struct record_sink *sink,
			  struct tacho_error *err)
{
	uint64_t info[] = { TRACE_KIND_SPE, pmu, true /* a buffer for each CPU */ };

	encode_header(out, FILE_RECORD_TRACE_INFO, 0, sizeof(info));
	encode_bytes(out, info, sizeof(info));
	return deliver(out, (struct record){ .type = FILE_RECORD_TRACE_INFO }, 0, sink, err);
}

static int drain_one(struct aux_buffers *buffers, const struct aux_buffer *buffer, uint64_t head,
		     const struct record_sink *sink, struct tacho_error *err)
{
	struct perf_event_mmap_page *page = buffer->cpu->ring.page;
	size_t size = min_of(head - page->aux_tail, (uint64_t)buffers->size);
	size_t at = page->aux_tail & (buffers->size - 1), first = min_of(size, buffers->size - at);
	size_t padding = -size % WORD;
	struct encoder *out = &buffers->out;

	encode_header(out, FILE_RECORD_TRACE, 0, 5 * WORD);
	encode_u64(out, size + padding);
	encode_u64(out, page->aux_tail);
	encode_u64(out, 0);
	encode_u32(out, (uint32_t)(buffer - buffers->all.at));
	encode_u32(out, UINT32_MAX); /* any thread */
	encode_u64(out, (uint64_t)buffer->cpu->number);
	encode_bytes(out, (const uint8_t *)buffer->bytes + at, first);
	encode_bytes(out, buffer->bytes, size - first);
	encode_zeroes(out, padding);
	__atomic_store_n(&page->aux_tail, head, __ATOMIC_RELEASE);
	/* The kernel disables an event whose buffer has filled up. */
	vec_for_each(descriptor, &buffer->cpu->descriptors)
		if (descriptor->event == buffer->event && !buffers->stopped &&
		    size >= buffers->size / 2)
			kernel_ioctl(descriptor->fd, PERF_EVENT_IOC_ENABLE, 0);
	return deliver(
		out,
		(struct record){ .type = FILE_RECORD_TRACE, .cpu = (uint64_t)buffer->cpu->number },
		size + padding, sink, err);
}

int aux_drain(struct aux_buffers *buffers, const struct sampler *sampler,
	      const struct record_sink *sink, struct tacho_error *err)
{
	if (!buffers->all.len)
		return 0;

	const struct aux_buffer *first = buffers->all.at;
	const struct perf_event_attr *attr = &sampler->events.at[first->event].used.attr;
	int status = 0;

	/* Two clocks drift apart, so theirs is compared at every turn. */
	if (!buffers->announced || attr->use_clockid)
		status = announce_scale(&buffers->out, first->cpu->ring.page, attr, sink, err);
	if (status == 0 && !buffers->announced)
		status = announce_trace(&buffers->out, attr->type, sink, err);
	buffers->announced = true;
	vec_for_each(buffer, &buffers->all) {
		const struct perf_event_mmap_page *page = buffer->cpu->ring.page;
		uint64_t head = __atomic_load_n(&page->aux_head, __ATOMIC_ACQUIRE);

		if (status == 0 && head != page->aux_tail)
			status = drain_one(buffers, buffer, head, sink, err);
	}
	return status;
}

void aux_free(struct aux_buffers *buffers)
{
	unmap_all(buffers);
	vec_free(&buffers->all);
	encoder_free(&buffers->out);
}
