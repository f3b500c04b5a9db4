#include "analysis/diagnose/diagnosis.h"

#include "analysis/diagnose/faults.h"
#include "analysis/diagnose/hot_code.h"
#include "analysis/diagnose/key_counts.h"
#include "analysis/profile/profile.h"
#include "base/error.h"
#include "capture/capture.h"
#include "capture/watch/watch.h"

#define FAULT_EVENT "page-faults"

/* The rates are not round, so that they keep step with nothing. */
static const struct capture_request requests[] = {
	{ .frequency = 999, .default_rate = true },
	{ FAULT_EVENT, .frequency = 499 },
};

struct diagnosis {
	struct target *target;
	struct watch *watch;
	struct capture *capture; /* NULL if nothing can be sampled, and then */
	struct tacho_error no_samples;
	struct profile *profile;
	struct record_sink sink;
	struct key_counts counts;
};

static int open_samples(struct diagnosis *diagnosis, struct tacho_error *err)
{
	int status = -ENOENT;

	/* Without the later requests if they are what is refused. */
	for (size_t count = ARRAY_SIZE(requests); count > 0 && status < 0; count--)
		status = capture_open(diagnosis->target, requests, count, &diagnosis->capture,
				      &diagnosis->no_samples);
	if (status < 0)
		return 0;
	diagnosis->profile = profile_new(capture_recording(diagnosis->capture),
					 &(struct profile_options){ .live = true });
	if (!diagnosis->profile)
		return error_no_memory(err);
	diagnosis->sink = profile_sink(diagnosis->profile);
	return 0;
}

int diagnosis_open(struct target *target, struct diagnosis **opened, struct tacho_error *err)
{
	auto_release(diagnosis_free) struct diagnosis *diagnosis = calloc(1, sizeof(*diagnosis));

	if (!diagnosis)
		return error_no_memory(err);
	diagnosis->target = target;
	key_counts_open(&diagnosis->counts, target);

	int status = open_samples(diagnosis, err);

	if (status == 0)
		status = watch_open(target, &diagnosis->watch, err);
	if (status == 0)
		*opened = take_pointer(diagnosis);
	return status;
}

int diagnosis_wait(struct diagnosis *diagnosis, struct tacho_error *err)
{
	struct capture *capture = diagnosis->capture;
	size_t count = 0;
	struct pollfd *descriptors = capture ? capture_descriptors(capture, &count) : NULL;

	if (!target_wait(diagnosis->target, descriptors, count, watch_poll(diagnosis->watch)))
		return 0;

	int status = capture ? capture_drain(capture, &diagnosis->sink, err) : 0;

	return status < 0 ? status : 1;
}

size_t diagnosis_thread_count(const struct diagnosis *diagnosis)
{
	return watch_thread_count(diagnosis->watch);
}

static const struct recorded_event *time_event(const struct diagnosis *diagnosis)
{
	return &capture_recording(diagnosis->capture)->events.at[0];
}

static int add_code(struct diagnosis *diagnosis, const struct time_split *split,
		    struct result *result, struct tacho_error *err)
{
	if (!diagnosis->capture) {
		result_note(result, "The hot functions and lines are not known.",
			    diagnosis->no_samples.message, diagnosis->no_samples.remedy);
		return 0;
	}

	int status =
		profile_add_hottest(diagnosis->profile, time_event(diagnosis)->name, result, err);

	if (status == 0 && faults_matter(split))
		status = profile_add_hottest(diagnosis->profile, FAULT_EVENT, result, err);
	profile_add_events(diagnosis->profile, result);
	capture_describe(diagnosis->capture, result);
	return status;
}

static int analyse(struct diagnosis *diagnosis, struct result *result, struct tacho_error *err)
{
	const struct timeline *timeline = watch_timeline(diagnosis->watch);
	auto_call(time_split_free) struct time_split split = { 0 };
	struct lock_code lock_code = { 0 };

	if (time_split(timeline, faults_estimate_seconds(timeline), &split) < 0)
		return error_no_memory(err);

	int status = add_code(diagnosis, &split, result, err);

	if (diagnosis->capture)
		lock_code = hot_code_in_locks(&split, time_event(diagnosis), result);
	contention_find(&split, &lock_code);
	time_add_verdict(&split, result);
	time_add_tables(&split, result);
	key_counts_report(&diagnosis->counts, &split, result);
	if (faults_matter(&split))
		faults_add_finding(&split, FAULT_EVENT, result);
	if (diagnosis->capture)
		hot_code_add_findings(&split, time_event(diagnosis), result);
	table_sort_descending(result_table(result, "findings"), 1, "percent");
	return status;
}

int diagnosis_finish(struct diagnosis *diagnosis, struct result *result, struct tacho_error *err)
{
	int status = watch_stop(diagnosis->watch, err);

	if (status == 0)
		status = key_counts_read(&diagnosis->counts, err);
	if (status == 0 && diagnosis->capture)
		status = capture_stop(diagnosis->capture, &diagnosis->sink, err);
	return status < 0 ? status : analyse(diagnosis, result, err);
}

void diagnosis_free(struct diagnosis *diagnosis)
{
	if (diagnosis->profile)
		profile_free(diagnosis->profile);
	if (diagnosis->capture)
		capture_free(diagnosis->capture);
	key_counts_close(&diagnosis->counts);
	watch_free(diagnosis->watch);
	free(diagnosis);
}
