/* From a tick of the real clock to the samples of a simulated event. */
#include <math.h>

#include "base/clock.h"
#include "model.h"

#define MOST_SAMPLES_A_TICK 8

/* A real sample, taken apart as far as the fields that change. */
struct parts {
	const uint64_t *counts, *chain, *after_raw, *weight, *end;
	uint64_t period;
};

static bool has(const struct sim_event *event, uint64_t field)
{
	return event->attr.sample_type & field;
}

static uint64_t take(const struct sim_event *event, uint64_t field, const uint64_t **word)
{
	return has(event, field) ? *(*word)++ : 0;
}

static size_t count_words(const struct sim_event *event, const uint64_t *counts)
{
	uint64_t format = event->attr.read_format;
	size_t times = !!(format & PERF_FORMAT_TOTAL_TIME_ENABLED) +
		       !!(format & PERF_FORMAT_TOTAL_TIME_RUNNING);
	size_t each = 1 + !!(format & PERF_FORMAT_ID) + !!(format & PERF_FORMAT_LOST);

	return times + (format & PERF_FORMAT_GROUP ? 1 + counts[0] * each : each);
}

static struct parts take_apart(const struct sim_event *event, const struct perf_event_header *real,
			       struct sim_sample *sample)
{
	const uint64_t *word = (const uint64_t *)(real + 1);
	struct parts parts = { .end = (const uint64_t *)((const char *)real + real->size) };

	take(event, PERF_SAMPLE_IDENTIFIER, &word);
	if (event->pmu || has(event, PERF_SAMPLE_IP))
		sample->ip = *word++;
	sample->task = take(event, PERF_SAMPLE_TID, &word);
	sample->time = take(event, PERF_SAMPLE_TIME, &word);
	take(event, PERF_SAMPLE_ADDR, &word);
	take(event, PERF_SAMPLE_ID, &word);
	take(event, PERF_SAMPLE_STREAM_ID, &word);
	sample->cpu = take(event, PERF_SAMPLE_CPU, &word);
	take(event, PERF_SAMPLE_PERIOD, &word);
	parts.counts = word;
	parts.chain = word += has(event, PERF_SAMPLE_READ) ? count_words(event, word) : 0;
	word += has(event, PERF_SAMPLE_CALLCHAIN) ? 1 + *word : 0;
	parts.after_raw = word += has(event, PERF_SAMPLE_RAW) ? (4 + (uint32_t)*word) / 8 : 0;
	if (take(event, PERF_SAMPLE_REGS_USER, &word))
		word += __builtin_popcountll(event->attr.sample_regs_user);

	uint64_t stack_size = take(event, PERF_SAMPLE_STACK_USER, &word);

	parts.weight = word + (stack_size ? stack_size / 8 + 1 : 0);
	return parts;
}

static void put(const struct sim_event *event, uint64_t field, uint64_t word, struct bytes *out)
{
	if (has(event, field))
		bytes_add_word(out, word);
}

static void put_span(const uint64_t *start, const uint64_t *end, struct bytes *out)
{
	bytes_add(out, start, (size_t)(end - start) * sizeof(*start));
}

static uint64_t scripted(struct json_object *object, const char *key, uint64_t otherwise)
{
	return description_find(object, key) ? (uint64_t)description_number(object, key) :
					       otherwise;
}

static void put_branches(const struct sim_event *event, const struct sim_sample *sample,
			 struct bytes *out)
{
	struct json_object *branches = description_find(sample->function, "branches");

	bytes_add_word(out, description_length(branches));
	if (event->attr.branch_sample_type & PERF_SAMPLE_BRANCH_HW_INDEX)
		bytes_add_word(out, 0);
	for (size_t i = 0; i < description_length(branches); i++) {
		struct json_object *branch = json_object_array_get_idx(branches, i);

		bytes_add_word(out, scripted(branch, "from", 0));
		bytes_add_word(out, scripted(branch, "to", 0));
		bytes_add_word(out, scripted(branch, "flags", 0));
	}
}

static void put_memory(const struct sim_event *event, const struct sim_sample *sample,
		       const struct parts *parts, struct bytes *out)
{
	const uint64_t *word = parts->weight, *registers;

	put(event, PERF_SAMPLE_WEIGHT_TYPE,
	    scripted(sample->access, "weight", take(event, PERF_SAMPLE_WEIGHT_TYPE, &word)), out);
	put(event, PERF_SAMPLE_DATA_SRC,
	    scripted(sample->access, "data_source", take(event, PERF_SAMPLE_DATA_SRC, &word)), out);
	registers = word;
	take(event, PERF_SAMPLE_TRANSACTION, &word);
	if (take(event, PERF_SAMPLE_REGS_INTR, &word))
		word += __builtin_popcountll(event->attr.sample_regs_intr);
	put_span(registers, word, out);
	put(event, PERF_SAMPLE_PHYS_ADDR,
	    scripted(sample->access, "physical_address", take(event, PERF_SAMPLE_PHYS_ADDR, &word)),
	    out);
	put_span(word, parts->end, out);
}

static bool is_precise(const struct sim_event *event)
{
	return has_driver(event->pmu, "ibs-op") || has_driver(event->pmu, "ibs-fetch") ||
	       (has_driver(event->pmu, "intel") && event->attr.precise_ip);
}

static void put_sample(const struct sim_event *event, struct perf_event_header header,
		       const struct sim_sample *sample, const struct parts *parts,
		       struct bytes *out)
{
	size_t start = out->len;
	uint64_t ip = is_precise(event) ? scripted(sample->access, "ip", sample->ip) :
					  scripted(sample->function, "skids_to", sample->ip);

	bytes_add(out, &header, sizeof(header));
	put(event, PERF_SAMPLE_IDENTIFIER, event->id, out);
	put(event, PERF_SAMPLE_IP, ip, out);
	put(event, PERF_SAMPLE_TID, sample->task, out);
	put(event, PERF_SAMPLE_TIME, sample->time, out);
	put(event, PERF_SAMPLE_ADDR, scripted(sample->access, "address", 0), out);
	put(event, PERF_SAMPLE_ID, event->id, out);
	put(event, PERF_SAMPLE_STREAM_ID, event->id, out);
	put(event, PERF_SAMPLE_CPU, sample->cpu, out);
	put(event, PERF_SAMPLE_PERIOD, parts->period, out);
	put_span(parts->counts, parts->after_raw, out);
	if (has(event, PERF_SAMPLE_BRANCH_STACK))
		put_branches(event, sample, out);
	put_span(parts->after_raw, parts->weight, out);
	put_memory(event, sample, parts, out);
	header.size = (uint16_t)(out->len - start);
	header.misc |= is_precise(event) ? PERF_RECORD_MISC_EXACT_IP : 0;
	memcpy(out->at + start, &header, sizeof(header));
}

/* How many samples this tick gives, each of *@period events. */
static int samples_of_tick(struct sim_event *event, const struct sim_sample *sample,
			   uint64_t *period)
{
	double rate = script_rate(event, sample->function);

	if (event->attr.freq) {
		*period = (uint64_t)llround(rate * NS_PER_S / (double)event->attr.sample_freq);
		event->samples_due += *period ? event->leader->share : 0;
	} else {
		*period = event->attr.sample_period;
		event->samples_due +=
			rate * (double)event->tick_ns / (double)*period * event->leader->share;
	}

	double whole = floor(event->samples_due);

	event->samples_due -= whole;
	return (int)fmin(whole, MOST_SAMPLES_A_TICK);
}

void sample_convert(const struct sim_machine *machine, struct sim_event *event,
		    const struct perf_event_header *real, struct bytes *out)
{
	struct sim_sample sample = { 0 };
	struct parts parts = take_apart(event, real, &sample);

	sample.function = script_function_at(machine, sample.ip);
	if (has(event, PERF_SAMPLE_READ))
		backing_convert_sample(machine, event, &sample, (uint64_t *)parts.counts);
	if (!event->pmu) {
		bytes_add(out, real, real->size);
		return;
	}
	for (int left = samples_of_tick(event, &sample, &parts.period); left > 0; left--) {
		if (is_precise(event) || has_driver(event->pmu, "spe"))
			sample.access = script_next_access(event, sample.function);
		if (has_driver(event->pmu, "spe"))
			spe_write(machine, event, &sample, out);
		else
			put_sample(event, *real, &sample, &parts, out);
	}
}
