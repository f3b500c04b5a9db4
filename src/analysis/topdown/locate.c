#include "analysis/topdown/locate.h"

#include "analysis/profile/profile.h"
#include "analysis/topdown/tree.h"
#include "base/clock.h"
#include "base/error.h"
#include "capture/precise.h"
#include "host/machine.h"
#include "stream/spe/trace.h"

#define FREQUENCY 3989
#define SPE_PERIOD 8192
#define DRAIN_INTERVAL_NS (100 * NS_PER_MS)

struct search {
	struct topdown *topdown;
	struct target *target;
	const char *levels;
	struct result *result;
	struct capture *capture;    /* once an event has opened, and then */
	const struct node *node;    /* whose event it is; NULL for cycles */
	const char *name;	    /* of the event, for people */
	bool by_unit;		    /* IBS or SPE */
	struct tacho_error refusal; /* of the first that did not */
};

static void search_free(struct search *search)
{
	if (search->capture)
		capture_free(search->capture);
}

static void try_request(struct search *search, const struct node *node, const char *name,
			const struct capture_request *request)
{
	struct tacho_error err;

	if (search->capture)
		return;
	search->node = node;
	search->name = name;
	if (capture_open(search->target, request, 1, &search->capture, &err) < 0 &&
	    !search->refusal.code)
		search->refusal = err;
}

static const char *modified(const struct search *search, const char *spec, const char *precision)
{
	return result_printf(search->result, "%s%s%s%s", spec, strchr(spec, '/') ? "" : ":",
			     precision, search->levels);
}

static void try_event(struct search *search, const struct node *node, const char *name,
		      const char *spec, const char *precision)
{
	try_request(search, node, name,
		    &(struct capture_request){ modified(search, spec, precision),
					       .frequency = FREQUENCY });
}

/* IBS and SPE sample operations, not events, and are told which ones by their own terms. */
static void try_sampling_unit(struct search *search, const struct node *node)
{
	struct precise_options options = { .frequency = FREQUENCY, .spe_period = SPE_PERIOD };
	struct precise_plan plan;

	if (search->capture || precise_plan(&plan, &options, NULL) < 0)
		return;

	const char *spec = advice_text(&search->topdown->advice, node->metric, plan.hardware);

	if (!spec)
		return;
	plan.request.events = modified(search, spec, "");
	try_request(search, node, result_printf(search->result, "%s samples", plan.hardware),
		    &plan.request);
	search->by_unit = search->capture;
}

static int try_node(struct search *search, const struct node *node, struct tacho_error *err)
{
	auto_vec struct table_events events = { 0 };
	const char *portable = advice_text(&search->topdown->advice, node->metric, "event");
	int status = metric_locate_events(search->topdown->tables, node->metric, &events, err);

	try_sampling_unit(search, node);
	vec_for_each(event, &events)
		if ((*event)->precise)
			try_event(search, node, (*event)->name, (*event)->spec, "P");
	if (portable)
		try_event(search, node, portable, portable, "P");
	vec_for_each(event, &events)
		if ((*event)->role == ROLE_PLAIN)
			try_event(search, node, (*event)->name, (*event)->spec, "");
	return status;
}

static int sample_to_end(struct search *search, struct profile *profile, struct tacho_error *err)
{
	auto_call(spe_trace_free) struct spe_trace trace = { capture_recording(search->capture),
							     profile_sink(profile) };
	struct record_sink sink = spe_trace_sink(&trace);
	size_t count;
	struct pollfd *descriptors = capture_descriptors(search->capture, &count);
	int status = target_start(search->target, err);

	while (status == 0 && target_wait(search->target, descriptors, count, DRAIN_INTERVAL_NS))
		status = capture_drain(search->capture, &sink, err);
	status = status ?: capture_stop(search->capture, &sink, err);
	status = status ?: spe_trace_flush(&trace, err);
	spe_trace_describe(&trace, search->result);
	return status;
}

static void place_finding(const struct node *node, struct result *result)
{
	const struct row *hottest = table_row(result_find_table(result, "profile"), 0);

	vec_for_each(finding, &result_table(result, "findings")->rows) {
		if (!text_equal(row_text(*finding, "node") ?: "", node->metric->name))
			continue;
		row_set_text(*finding, "symbol", row_text(hottest, "symbol"));
		row_set_text(*finding, "file", row_text(hottest, "file"));
		if (row_text(hottest, "file"))
			row_set_count(*finding, "line", (uint64_t)row_number(hottest, "line"));
	}
}

static void describe(const struct search *search, const struct node *bottleneck,
		     const struct recorded_event *event)
{
	struct result *result = search->result;
	struct row *row = row_child(result_top(result), "located");
	/* Arm's core PMU accepts any precision, and delivers none. */
	bool precise = search->by_unit ||
		       (event->attr.precise_ip && !text_equal(machine_cpu().arch, "aarch64"));
	const struct tacho_error *refusal = &search->refusal;

	row_set_text(row, "node", bottleneck->metric->name);
	row_set_text(row, "event", search->name);
	row_set_flag(row, "precise", precise);
	if (search->node != bottleneck)
		result_note(result,
			    result_printf(result, "The code shown is that of %s, not only of %s.",
					  search->node ? search->node->metric->name : "all cycles",
					  bottleneck->metric->name),
			    refusal->code ? refusal->message :
					    "this CPU has no event to sample for it",
			    refusal->remedy);
	if (!precise)
		result_note(
			result, "A sample may name a line shortly after the one that caused it.",
			refusal->code ? refusal->message : "the event cannot be sampled precisely",
			refusal->remedy);
	if (table_length(result_find_table(result, "profile")))
		place_finding(bottleneck, result);
	else
		result_note(result, "The bottleneck's code is not known.",
			    result_printf(result, "there was no sample of %s", search->name),
			    "measure a longer run");
}

bool topdown_can_locate(const struct topdown *topdown)
{
	return topdown_bottleneck(topdown);
}

int topdown_locate(struct topdown *topdown, struct target *target, const char *levels,
		   struct result *result, struct tacho_error *err)
{
	auto_call(search_free) struct search search = { topdown, target, levels, result };
	const struct node *bottleneck = topdown_bottleneck(topdown);
	int status = 0;

	if (!bottleneck)
		return 0;
	for (const struct node *node = bottleneck; status == 0 && node && !search.capture;
	     node = node->parent)
		status = try_node(&search, node, err);
	if (status < 0)
		return status;
	try_event(&search, NULL, "cycles", "cycles", "P");
	if (!search.capture) {
		result_note(result, "The bottleneck's code is not known.", search.refusal.message,
			    search.refusal.remedy);
		return 0;
	}

	const struct recording *recording = capture_recording(search.capture);
	auto_profile struct profile *profile =
		profile_new(recording, &(struct profile_options){ .live = true });

	if (!profile)
		return error_no_memory(err);
	status = sample_to_end(&search, profile, err) ?:
			 profile_add_hottest(profile, recording->events.at[0].name, result, err);
	if (status == 0)
		describe(&search, bottleneck, recording->events.at);
	return status;
}
