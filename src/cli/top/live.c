#include "cli/top/live.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/figure.h"
#include "cli/run.h"
#include "host/machine.h"

#define DRAIN_NS (100 * NS_PER_MS)
#define FIRST_PICTURE_NS (300 * NS_PER_MS)

int top_start(struct top *top, bool interactive, bool own_processes, struct tacho_error *err)
{
	auto_result struct result *description = result_new("top");
	struct profile_options options = { .with_callers = true,
					   .with_threads = true,
					   .live = true,
					   .symbols.debuginfod = top->arguments->debuginfod };

	top->profile = profile_new(capture_recording(top->capture), &options);
	if (!top->profile || !description)
		return error_no_memory(err);

	/* Reading the list at the first update would leave the rings to overflow meanwhile. */
	struct binary *kernel = symbols_kernel(profile_symbols(top->profile), NULL);

	if (kernel && !capture_recording(top->capture)->events.at[0].attr.exclude_kernel)
		binary_read_ahead(kernel);

	int status = target_start(top->target, err);

	if (status < 0 || !interactive)
		return status;
	run_describe(top->target, description);
	top->browser = browser_open(&(struct browser_options){
		.title = result_printf(
			top->result, "tacho top: %s",
			own_processes ? "your processes" :
			row_text(row_find_child(result_top(description), "run"), "target") ?:
											     ""),
		.hotspots = &top->hotspots,
		.result = top->result,
		.syntax = top->arguments->syntax,
		.live = true,
	});
	return 0;
}

/* Moves the new samples into view, and those that are older than the window out of it. */
static int collect(struct top *top)
{
	uint64_t now = target_outcome(top->target)->elapsed_ns;
	uint64_t window = top->arguments->window_ns, delay = top->arguments->delay_ns;

	if (top->output.format == &format_text && now > window + delay / 2)
		hotspots_forget(&top->hotspots, now - window - delay / 2);

	int status = hotspots_collect(&top->hotspots, top->profile, capture_recording(top->capture),
				      top->collected_ns);

	profile_clear(top->profile);
	if (top->output.format == &format_text && now > window + delay / 2)
		top->covered_from_ns = top->hotspots.stacks.len ?
					       top->hotspots.stacks.at[0].time_ns :
					       now - window;
	top->collected_ns = now;
	return status;
}

static double covered_seconds(const struct top *top)
{
	return ns_to_seconds(top->collected_ns - top->covered_from_ns);
}

static int print(struct top *top, struct result *result, struct tacho_error *err)
{
	struct row *window = result ? row_child(result_top(result), "window") : NULL;

	if (!window || ranking_add_functions(&top->hotspots, result) < 0)
		return error_no_memory(err);
	row_set_real(window, "start_seconds", ns_to_seconds(top->covered_from_ns));
	row_set_real(window, "end_seconds", ns_to_seconds(top->collected_ns));
	return output_write(&top->output, result,
			    &(struct render_options){ .rows = top->arguments->rows }, err);
}

static int update(struct top *top, struct tacho_error *err)
{
	char status[96];

	if (collect(top) < 0)
		return error_no_memory(err);
	if (top->browser) {
		int length = snprintf(status, sizeof(status), "last %.1f s", covered_seconds(top));

		if (top->lost)
			snprintf(status + length, sizeof(status) - (size_t)length, ", %s lost",
				 figure_count((double)top->lost).text);
		return browser_update(top->browser, status) < 0 ? error_no_memory(err) : 0;
	}

	auto_result struct result *result = result_new("top");

	return print(top, result, err);
}

/* Waits for the rings, and for the keyboard too. */
static bool wait_for_news(struct top *top)
{
	size_t count;
	struct pollfd *rings = capture_descriptors(top->capture, &count);
	uint64_t timeout = min_of(DRAIN_NS, top->arguments->delay_ns);

	if (!top->browser || vec_reserve(&top->polls, count + 1) < 0)
		return target_wait(top->target, rings, count, timeout);
	for (size_t i = 0; i < count; i++)
		top->polls.at[i] = rings[i];
	top->polls.at[count] = (struct pollfd){ STDIN_FILENO, POLLIN };

	bool running = target_wait(top->target, top->polls.at, count + 1, timeout);

	for (size_t i = 0; i < count; i++)
		rings[i] = top->polls.at[i];
	return running;
}

static int heed_user(struct top *top, struct tacho_error *err)
{
	if (browser_poll(top->browser, &top->wishes) < 0)
		return error_no_memory(err);
	if (top->wishes.quit)
		target_stop(top->target);
	if (!top->wishes.restart)
		return 0;
	profile_clear(top->profile);
	hotspots_forget(&top->hotspots, UINT64_MAX);
	top->covered_from_ns = top->collected_ns = target_outcome(top->target)->elapsed_ns;
	return update(top, err);
}

static int take_record(void *context, const struct record *record, struct tacho_error *err)
{
	struct top *top = context;
	struct record_sink profile = profile_sink(top->profile);

	if (record->kind == RECORD_LOST)
		top->lost += record->lost;
	return profile.take(profile.context, record, err);
}

static int watch(struct top *top, struct tacho_error *err)
{
	struct record_sink sink = { take_record, top };
	uint64_t delay = top->arguments->delay_ns;
	uint64_t due = top->browser ? min_of(delay, FIRST_PICTURE_NS) : delay;
	int status = top->browser ? heed_user(top, err) : 0;

	while (status == 0 && wait_for_news(top)) {
		uint64_t now = target_outcome(top->target)->elapsed_ns;

		status = capture_drain(top->capture, &sink, err);
		if (status == 0 && now >= due && !top->wishes.pause &&
		    top->output.format == &format_text) {
			due = now - now % delay + delay;
			status = update(top, err);
		}
		if (status == 0 && top->browser)
			status = heed_user(top, err);
	}
	return status ?: capture_stop(top->capture, &sink, err);
}

static int conclude(struct top *top, struct tacho_error *err)
{
	const struct hotspots *hotspots = &top->hotspots;

	machine_describe(top->result);
	run_describe(top->target, top->result);
	capture_describe(top->capture, top->result);
	if (collect(top) < 0 ||
	    (hotspots->events.len &&
	     ranking_add_notes(hotspots, hotspots->events.at[0], top->result) < 0))
		return error_no_memory(err);
	/* Someone who is reading does not want the picture to vanish with the program. */
	if (top->browser && top->wishes.browsing &&
	    target_outcome(top->target)->end == TARGET_EXITED &&
	    (browser_update(top->browser, "ended") < 0 || browser_run(top->browser) < 0))
		return error_no_memory(err);
	if (top->browser)
		browser_close(take_pointer(top->browser));
	held_output_release(&top->held);
	return print(top, top->result, err);
}

int top_watch(struct top *top, struct tacho_error *err)
{
	int status = watch(top, err) ?: conclude(top, err);

	if (top->browser)
		browser_close(take_pointer(top->browser));
	return status;
}
