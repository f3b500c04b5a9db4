#include "analysis/diagnose/hot_spots.h"

#include "analysis/diagnose/causes.h"
#include "analysis/diagnose/faults.h"
#include "analysis/diagnose/listings.h"
#include "base/error.h"

#define FAULT_EVENT "page-faults"

/*
 * Enough to get from most of a library's functions to their caller, and it costs next to nothing.
 */
#define STACK_TOP 1024

/* Placing a wait reads debug information, which only the longest deserve. */
#define PLACED_WAITS 8
#define LEAST_PLACED_PERCENT 2

int hot_spots_open(struct hot_spots *spots, struct target *target, struct watch *watch,
		   bool by_timer, struct tacho_error *err)
{
	bool precise = precise_plan_beside_time(&spots->precise);
	enum call_graph stacks = spots->options.with_stacks ? CALL_GRAPH_UNWIND : CALL_GRAPH_NONE;
	/* The rates are not round, so that they keep step with nothing. */
	const struct capture_request requests[] = {
		{ by_timer ? "cpu-clock" : NULL, .frequency = 999, .default_rate = true,
		  .call_graph = stacks, .registers = true, .stack_top = STACK_TOP,
		  .data_maps = true, .off_cpu = true, .watch = watch },
		{ FAULT_EVENT, .frequency = 499, .call_graph = stacks },
		spots->precise.request,
	};
	int status = -ENOENT;

	/* Without the later requests if they are what is refused. */
	for (size_t count = ARRAY_SIZE(requests) - !precise; count > 0 && status < 0; count--)
		status = capture_open(target, requests, count, &spots->capture, &spots->failure);
	if (status < 0)
		return 0;

	const struct recording *recording = capture_recording(spots->capture);

	spots->profile = profile_new(
		recording,
		&(struct profile_options){
			.tree = spots->options.with_stacks ? PROFILE_TREE_OF_FUNCTIONS :
							     PROFILE_NO_TREE,
			.keys = { 1,
				  { PROFILE_COMM } }, /* a runtime's threads have telling names */
			.with_callers = true,
			.with_inlined = spots->options.with_stacks,
			.symbols.debuginfod = spots->options.debuginfod,
			.live = true,
		});
	if (!spots->profile)
		return error_no_memory(err);
	wait_places_start(&spots->places, recording, profile_symbols(spots->profile));
	spots->memory = memory_new(recording, &(struct memory_options){
						      .questions = MEMORY_ALL,
						      .live = true,
						      .brief = true,
						      .symbols = profile_symbols(spots->profile),
					      });
	return spots->memory ? 0 : error_no_memory(err);
}

static int take_record(void *context, const struct record *record, struct tacho_error *err)
{
	struct hot_spots *spots = context;
	struct record_sink profile = profile_sink(spots->profile);
	struct record_sink memory = memory_sink(spots->memory);
	int status = profile.take(profile.context, record, err);

	if (status == 0)
		status = memory.take(memory.context, record, err);
	return status < 0 ? status : wait_places_take(&spots->places, record, err);
}

struct pollfd *hot_spots_descriptors(struct hot_spots *spots, size_t *count)
{
	*count = 0;
	return spots->capture ? capture_descriptors(spots->capture, count) : NULL;
}

int hot_spots_drain(struct hot_spots *spots, struct tacho_error *err)
{
	struct record_sink sink = { take_record, spots };

	if (!spots->capture)
		return 0;

	int status = capture_drain(spots->capture, &sink, err);

	return status < 0 ? status : memory_poll(spots->memory, err);
}

int hot_spots_stop(struct hot_spots *spots, struct tacho_error *err)
{
	struct record_sink sink = { take_record, spots };

	return spots->capture ? capture_stop(spots->capture, &sink, err) : 0;
}

static const struct recorded_event *time_event(const struct hot_spots *spots)
{
	return &capture_recording(spots->capture)->events.at[0];
}

static void place_waits(const struct hot_spots *spots, struct time_split *split)
{
	for (size_t i = 0; i < min_of(split->waits.len, (size_t)PLACED_WAITS); i++) {
		struct wait_cost *cost = &split->waits.at[i];

		if (time_percent(split, cost->seconds) >= LEAST_PLACED_PERCENT)
			cost->place = wait_places_find(&spots->places, cost->wait);
	}
}

int hot_spots_report(struct hot_spots *spots, struct time_split *split, struct result *result,
		     struct tacho_error *err)
{
	if (!spots->capture) {
		result_note(result, "The hot functions and lines are not known.",
			    spots->failure.message, spots->failure.remedy);
		contention_find(split, &(struct lock_code){ 0 });
		return 0;
	}

	int status = profile_add_hottest(spots->profile, time_event(spots)->name, result, err);

	if (status == 0 && faults_matter(split))
		status = profile_add_hottest(spots->profile, FAULT_EVENT, result, err);
	profile_add_events(spots->profile, result);
	capture_describe(spots->capture, result);
	spots->code = (struct hot_code){ .split = split,
					 .covers_kernel = hot_code_covers_kernel(result),
					 .in_kernel = !time_event(spots)->attr.exclude_kernel,
					 .whole_stacks = spots->options.with_stacks };
	if (hot_groups_find(&spots->code.groups, spots->profile) < 0)
		return error_no_memory(err);
	hot_code_add_areas(&spots->code, result);

	struct lock_code lock_code = hot_code_in_locks(&spots->code);

	contention_find(split, &lock_code);
	place_waits(spots, split);
	return status;
}

/* Their costs come as shares of the samples, and here they are shares of the working time. */
static int find_data(struct hot_spots *spots, const struct time_split *split, struct result *result,
		     struct tacho_error *err)
{
	size_t first = table_length(result_find_table(result, "findings"));
	int status = memory_report(spots->memory, result, err);

	findings_rescale(result, first,
			 time_percent(split, hot_code_sampled_seconds(&spots->code)));
	return status;
}

int hot_spots_find(struct hot_spots *spots, const struct time_split *split, struct result *result,
		   struct tacho_error *err)
{
	if (faults_matter(split))
		faults_add_finding(split, FAULT_EVENT, result);
	if (!spots->capture)
		return 0;

	int status = find_data(spots, split, result, err);

	if (hot_code_add_findings(&spots->code, result) < 0 ||
	    (spots->options.with_stacks && profile_add_call_trees(spots->profile, result) < 0) ||
	    (spots->options.with_code &&
	     listings_add(spots->profile, capture_recording(spots->capture), result) < 0))
		return error_no_memory(err);
	return status;
}

void hot_spots_close(struct hot_spots *spots)
{
	hot_groups_free(&spots->code.groups);
	wait_places_free(&spots->places);
	if (spots->memory)
		memory_free(spots->memory);
	if (spots->profile)
		profile_free(spots->profile);
	if (spots->capture)
		capture_free(spots->capture);
}
