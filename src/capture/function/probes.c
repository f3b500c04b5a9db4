#include "capture/function/probes.h"

#include <asm/perf_regs.h>

#include "base/error.h"
#include "host/kernel.h"

#define WAKEUP_SIZE (PROBES_SMALLEST_RING / 2)

/* The return address is on the stack, and a return probe runs once it has been popped. */
#if defined(__x86_64__)
#define SAMPLED_REGISTERS (UINT64_C(1) << PERF_REG_X86_SP)
#define RETURN_ADDRESS_SIZE 8
#else
#define SAMPLED_REGISTERS (UINT64_C(1) << PERF_REG_ARM64_LR | UINT64_C(1) << PERF_REG_ARM64_SP)
#define RETURN_ADDRESS_SIZE 0
#endif

static int add_probe(struct probes *probes, const struct probe_site *site, struct tacho_error *err)
{
	struct event event = event_of_type(PERF_TYPE_TRACEPOINT, site->id);
	struct perf_event_attr *attr = &event.attr;

	event.levels_chosen = true;
	attr->sample_period = 1;
	attr->sample_type = PERF_SAMPLE_READ | PERF_SAMPLE_REGS_USER |
			    (RETURN_ADDRESS_SIZE ? PERF_SAMPLE_STACK_USER : 0);
	attr->sample_regs_user = SAMPLED_REGISTERS;
	attr->sample_stack_user = RETURN_ADDRESS_SIZE;
	attr->watermark = 1;
	attr->wakeup_watermark = WAKEUP_SIZE;
	/* A group that took turns on the counters would miss hits. */
	attr->pinned = 1;

	int status = group_add(&probes->group, &event, NULL);

	if (status == 0 && !probes->layout.events.len)
		status = recording_add_event(&probes->layout, attr, "probe");
	return status < 0 ? error_system(err, -status, "cannot open a probe on %s",
					 probes->function->name) :
			    0;
}

static int map_ring(struct probes *probes, size_t largest, struct tacho_error *err)
{
	const int *fds = probes->group.fds.at;
	int status = -EPERM;

	for (size_t size = largest; status < 0 && size >= PROBES_SMALLEST_RING; size /= 2)
		status = ring_map(&probes->ring, fds[0], size);
	for (size_t i = 1; status == 0 && i < probes->function->sites.len; i++)
		status = kernel_ioctl(fds[i], PERF_EVENT_IOC_SET_OUTPUT, (unsigned long)fds[0]);
	return status < 0 ? error_system(err, -status, "cannot map the probes' ring") : 0;
}

static bool shares_name(const struct events *events, const struct event *event)
{
	vec_for_each(other, events)
		if (other != event && other->request == event->request)
			return true;
	return false;
}

static int add_event(struct probes *probes, const struct events *events, const struct event *event)
{
	struct column *column = &probes->columns.at[event->request];
	struct event opened = *event;
	struct tacho_error why;

	if (shares_name(events, event)) {
		error_describe(&why, ENOTSUP, "several PMUs count it, and probes can sample one");
		error_remedy(&why,
			     "name one, as in cpu_core/cycles/, and use taskset to stay there");
		return column_refuse(column, &why);
	}
	if (group_add(&probes->group, &opened, &why) < 0)
		return column_refuse(column, &why);
	column_opened(column, &opened);
	return vec_push(&probes->column_of, event->request);
}

static int add_events(struct probes *probes, const struct event_list *list)
{
	int status = columns_of(list, false, &probes->columns);

	probes->start = calloc(list->requests, sizeof(*probes->start));
	probes->calls.totals = calloc(list->requests, sizeof(*probes->calls.totals));
	if (!probes->start || !probes->calls.totals)
		return -ENOMEM;
	vec_for_each(event, &list->events)
		status = status ?: add_event(probes, &list->events, event);
	return status;
}

int probes_open(struct probes *probes, const struct probed_function *function,
		const struct event_list *list, pid_t tid, size_t ring_size, struct tacho_error *err)
{
	int status = 0;

	*probes = (struct probes){ function, { .tid = tid, .cpu = -1 } };
	vec_for_each(site, &function->sites)
		status = status ?: add_probe(probes, site, err);
	if (status == 0 && add_events(probes, list) < 0)
		return error_no_memory(err);
	status = status ?: map_ring(probes, ring_size, err);
	/* Only now: a member that joins a running group can miss its first event. */
	if (status == 0)
		group_enable(&probes->group);
	return status;
}

/* Takes the probes' own counts. Gives the site that was hit, or NULL if hits were lost. */
static const struct probe_site *take_hits(struct probes *probes, struct cursor *counts)
{
	const struct probe_site *site = NULL;
	uint64_t fresh = 0;

	for (size_t i = 0; i < probes->function->sites.len; i++) {
		uint64_t hits = cursor_u64(counts);

		if (hits != probes->hits[i])
			site = &probes->function->sites.at[i];
		fresh += hits - probes->hits[i];
		probes->hits[i] = hits;
	}
	if (fresh == 1)
		return site;
	probes->lost_hits += fresh;
	probes->pairing.inside = false;
	return NULL;
}

static struct hit hit_of(const struct probe_site *site, const struct record_sample *sample)
{
	struct cursor registers =
		cursor_over(sample->user_registers.bytes, sample->user_registers.size, 0);
	struct cursor stack = cursor_over(sample->user_stack.bytes, sample->user_stack.size, 0);
	struct hit hit = { .entry = site->kind == PROBE_ENTRY };

	cursor_u64(&registers); /* each starts with a word that describes it */
	cursor_u64(&stack);
	hit.return_address = cursor_u64(RETURN_ADDRESS_SIZE ? &stack : &registers);
	hit.frame = cursor_u64(&registers) - (site->kind == PROBE_RETURN ? RETURN_ADDRESS_SIZE : 0);
	return hit;
}

static int take_record(void *context, const struct record *record, struct tacho_error *err)
{
	struct probes *probes = context;

	if (record->kind != RECORD_SAMPLE)
		return 0;

	struct cursor counts =
		cursor_over(record->sample.counts.bytes, record->sample.counts.size, 0);
	struct reading now;

	cursor_u64(&counts); /* how many there are */
	now.enabled_ns = cursor_u64(&counts);
	now.running_ns = cursor_u64(&counts);

	const struct probe_site *site = take_hits(probes, &counts);

	if (!site)
		return 0;

	struct hit hit = hit_of(site, &record->sample);
	enum pairing_step step = pairing_take(&probes->pairing, &hit);

	vec_for_each(column, &probes->column_of) {
		now.raw = cursor_u64(&counts);
		if (step == PAIRING_BEGINS)
			probes->start[*column] = now;
		else if (step == PAIRING_ENDS)
			total_add(&probes->calls.totals[*column],
				  reading_since(now, probes->start[*column]));
	}
	if (step == PAIRING_ENDS) {
		probes->calls.outermost++;
		probes->calls.recursive += probes->pairing.nested;
	}
	return 0;
}

void probes_drain(struct probes *probes)
{
	ring_drain(&probes->ring, &probes->layout, &(struct record_sink){ take_record, probes },
		   NULL);
}

void probes_finish(struct probes *probes)
{
	auto_free struct reading *readings = calloc(probes->group.fds.len, sizeof(*readings));

	group_disable(&probes->group);
	probes_drain(probes);
	pairing_abandon(&probes->pairing);
	probes->displaced = !readings || group_read(&probes->group, readings) < 0 ||
			    reading_quality(readings[0]) != QUALITY_MEASURED;
	for (size_t i = 0; !probes->displaced && i < probes->function->sites.len; i++)
		probes->lost_hits += readings[i].raw - probes->hits[i];
}

void probes_close(struct probes *probes)
{
	ring_unmap(&probes->ring);
	group_close(&probes->group);
	recording_free(&probes->layout);
	columns_free(&probes->columns);
	vec_free(&probes->column_of);
	free(take_pointer(probes->start));
	free(take_pointer(probes->calls.totals));
}
