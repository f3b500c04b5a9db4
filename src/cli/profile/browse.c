#include "cli/profile/browse.h"

#include "base/error.h"
#include "cli/profile/report.h"
#include "render/terminal/browser.h"
#include "render/terminal/terminal.h"

#define THREAD_KEYS (KEY_BIT(PROFILE_COMM) | KEY_BIT(PROFILE_PID) | KEY_BIT(PROFILE_TID))
#define CODE_KEYS (KEY_BIT(PROFILE_DSO) | KEY_BIT(PROFILE_SYMBOL) | KEY_BIT(PROFILE_SRCLINE))

static const struct profile_options everything = { .with_callers = true, .with_threads = true };

static int collect(const struct playback *playback, struct hotspots *hotspots,
		   struct tacho_error *err)
{
	return hotspots_collect(hotspots, playback->profile, reader_recording(playback->reader),
				0) < 0 ?
		       error_no_memory(err) :
		       0;
}

int browse_collect(struct playback *playback, struct hotspots *hotspots, struct result *result,
		   struct tacho_error *err)
{
	int status = result ? playback_profile(playback, &everything, result, err) :
			      error_no_memory(err);

	return status ?: collect(playback, hotspots, err);
}

bool browse_suits(const struct profile_options *options)
{
	return !(profile_keys_bits(&options->keys) & ~(THREAD_KEYS | CODE_KEYS)) &&
	       !options->with_branches && terminal_is_at_hand();
}

/* The list of the finest of the keys. */
static enum grouping grouping_for(const struct profile_keys *keys)
{
	unsigned int bits = profile_keys_bits(keys);

	if (bits & KEY_BIT(PROFILE_SRCLINE))
		return BY_LINE;
	if (!bits || bits & KEY_BIT(PROFILE_SYMBOL))
		return BY_FUNCTION;
	return bits & KEY_BIT(PROFILE_DSO) ? BY_LIBRARY : BY_THREAD;
}

int browse_recording(struct playback *playback, const struct profile_options *options,
		     struct result *result, struct tacho_error *err)
{
	auto_call(hotspots_free) struct hotspots hotspots = { 0 };
	struct profile_options reported = everything;

	reported.keys = options->keys;
	reported.order = options->order;

	int status = report_recording(playback, reported, result, err) ?:
			     collect(playback, &hotspots, err);

	if (status < 0)
		return status;

	auto_browser struct browser *browser = browser_open(&(struct browser_options){
		.title = result_printf(result, "tacho report: %s", playback->path),
		.hotspots = &hotspots,
		.result = result,
		.is_report = true,
		.grouping = grouping_for(&options->keys),
		.by_total = options->order == PROFILE_BY_TOTAL,
	});

	return !browser || browser_run(browser) < 0 ? error_no_memory(err) : 0;
}
