/* Arm's Statistical Profiling Extension: packets in an AUX buffer. */
#include "model.h"

#define TIMESTAMPS (1 << 0)
#define PHYSICAL_ADDRESSES (1 << 1)
#define BRANCHES_ONLY (UINT64_C(1) << 32)
#define LOADS_ONLY (UINT64_C(1) << 33)
#define STORES_ONLY (UINT64_C(1) << 34)
#define TYPE_FILTERS (BRANCHES_ONLY | LOADS_ONLY | STORES_ONLY)

#define RETIRED 0x2
#define NON_SECURE (UINT64_C(1) << 63)
#define AT_EL1 (UINT64_C(1) << 61)
#define ADDRESS_BITS ((UINT64_C(1) << 56) - 1)
#define RECORD_SIZE 64 /* padded with zeroes */

/* A 25 MHz counter, which started before the kernel's clock did. */
#define NS_PER_TICK 40
#define TIME_SHIFT 10
#define TIME_ZERO ((uint64_t)-5000000000)

enum packet {
	PACKET_END = 0x01,
	PACKET_SOURCE = 0x43,
	PACKET_OTHER_OPERATION = 0x48,
	PACKET_LOAD_OR_STORE = 0x49,
	PACKET_EVENTS = 0x52,
	PACKET_CONTEXT = 0x64,
	PACKET_TIMESTAMP = 0x71,
	PACKET_TOTAL_LATENCY = 0x98,
	PACKET_PC = 0xb0,
	PACKET_ADDRESS = 0xb2,
	PACKET_PHYSICAL_ADDRESS = 0xb3,
};

/* The page gives the scheduler's clock, which drifts away from any that an event may choose. */
#define CLOCK_DRIFT_NS UINT64_C(90000000000)

const struct sim_event *spe_event(const struct sim_machine *machine)
{
	vec_for_each(event, &machine->events)
		if (has_driver((*event)->pmu, "spe"))
			return *event;
	return NULL;
}

uint64_t spe_ticks(uint64_t time)
{
	return (time - TIME_ZERO) / NS_PER_TICK;
}

void spe_describe_clock(const struct sim_event *event, struct perf_event_mmap_page *page)
{
	page->cap_user_time = page->cap_user_time_zero = 1;
	page->cap_user_time_short = 0;
	page->time_shift = TIME_SHIFT;
	page->time_mult = NS_PER_TICK << TIME_SHIFT;
	page->time_zero = TIME_ZERO + (event->attr.use_clockid ? CLOCK_DRIFT_NS : 0);
}

/* Two bits of the header give the payload's size. */
static uint8_t *put(uint8_t *at, enum packet header, uint64_t payload)
{
	size_t size = header == PACKET_END ? 0 : (size_t)1 << (header >> 4 & 3);

	*at = (uint8_t)header;
	memcpy(at + 1, &payload, size);
	return at + 1 + size;
}

static uint64_t fact(const struct sim_sample *sample, const char *key)
{
	return (uint64_t)description_number(sample->access, key);
}

static uint64_t events_of(const struct sim_sample *sample)
{
	return RETIRED | fact(sample, "spe_events");
}

static bool passes_filters(const struct perf_event_attr *attr, const struct sim_sample *sample)
{
	uint64_t type = !sample->access ? 0 : fact(sample, "store") ? STORES_ONLY : LOADS_ONLY;

	return (!(attr->config & TYPE_FILTERS) || attr->config & type) &&
	       (events_of(sample) & attr->config1) == attr->config1 &&
	       fact(sample, "weight") >= attr->config2;
}

static void encode(const struct sim_machine *machine, const struct perf_event_attr *attr,
		   const struct sim_sample *sample, uint8_t *at)
{
	uint64_t ip = fact(sample, "ip") ?: sample->ip;

	memset(at, 0, RECORD_SIZE);
	at = put(at, PACKET_PC, (ip & ADDRESS_BITS) | NON_SECURE | (ip >> 63 ? AT_EL1 : 0));
	if (!paranoid_above(machine, 1))
		at = put(at, PACKET_CONTEXT, sample->task >> 32);
	at = put(at, sample->access ? PACKET_LOAD_OR_STORE : PACKET_OTHER_OPERATION,
		 fact(sample, "store"));
	at = put(at, PACKET_EVENTS, events_of(sample));
	at = put(at, PACKET_TOTAL_LATENCY, fact(sample, "weight"));
	if (sample->access)
		at = put(at, PACKET_ADDRESS, fact(sample, "address"));
	if (sample->access && attr->config & PHYSICAL_ADDRESSES)
		at = put(at, PACKET_PHYSICAL_ADDRESS,
			 fact(sample, "physical_address") | NON_SECURE);
	if (sample->access && !fact(sample, "store"))
		at = put(at, PACKET_SOURCE, fact(sample, "spe_source"));
	put(at, attr->config & TIMESTAMPS ? PACKET_TIMESTAMP : PACKET_END, spe_ticks(sample->time));
}

static void add_record(const struct sim_event *event, const struct sim_sample *sample,
		       uint32_t type, const uint64_t *body, size_t size, struct bytes *out)
{
	const uint64_t trailer[][2] = {
		{ PERF_SAMPLE_TID, sample->task }, { PERF_SAMPLE_TIME, sample->time },
		{ PERF_SAMPLE_ID, event->id },	   { PERF_SAMPLE_STREAM_ID, event->id },
		{ PERF_SAMPLE_CPU, sample->cpu },  { PERF_SAMPLE_IDENTIFIER, event->id },
	};
	struct perf_event_header header = { type };
	size_t start = out->len;

	bytes_add(out, &header, sizeof(header));
	bytes_add(out, body, size);
	for (size_t i = 0; event->attr.sample_id_all && i < ARRAY_SIZE(trailer); i++)
		if (event->attr.sample_type & trailer[i][0])
			bytes_add_word(out, trailer[i][1]);
	header.size = (uint16_t)(out->len - start);
	memcpy(out->at + start, &header, sizeof(header));
}

static void announce(const struct sim_event *event, const struct sim_sample *sample, uint64_t size,
		     struct bytes *out)
{
	const uint64_t body[] = { event->ring->page->aux_head, size,
				  size ? 0 : PERF_AUX_FLAG_TRUNCATED };

	add_record(event, sample, PERF_RECORD_AUX, body, sizeof(body), out);
}

/* The kernel names the first thread that it traces, which may have had no switch to show it. */
static void announce_start(const struct sim_event *event, struct sim_sample first,
			   struct bytes *out)
{
	first.time -= NS_PER_TICK;
	add_record(event, &first, PERF_RECORD_ITRACE_START, &first.task, sizeof(first.task), out);
}

void spe_write(const struct sim_machine *machine, const struct sim_event *event,
	       const struct sim_sample *sample, struct bytes *out)
{
	struct perf_event_mmap_page *page = event->ring->page;
	uint64_t head = page->aux_head;

	if (!event->ring->aux || !passes_filters(&event->attr, sample))
		return;
	if (head + RECORD_SIZE - __atomic_load_n(&page->aux_tail, __ATOMIC_ACQUIRE) >
	    page->aux_size) {
		announce(event, sample, 0, out);
		return;
	}
	if (!head)
		announce_start(event, *sample, out);
	encode(machine, &event->attr, sample, event->ring->aux + head % page->aux_size);
	announce(event, sample, RECORD_SIZE, out);
	__atomic_store_n(&page->aux_head, head + RECORD_SIZE, __ATOMIC_RELEASE);
}
