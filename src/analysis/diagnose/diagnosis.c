#include "analysis/diagnose/diagnosis.h"

#include "analysis/diagnose/causes.h"
#include "analysis/diagnose/faults.h"
#include "analysis/diagnose/hot_spots.h"
#include "analysis/diagnose/key_counts.h"
#include "analysis/topdown/aside.h"
#include "base/error.h"
#include "capture/watch/watch.h"

struct diagnosis {
	struct target *target;
	struct watch *watch;
	struct hot_spots spots;
	struct key_counts counts;
	struct topdown_aside topdown;
};

int diagnosis_open(struct target *target, const struct diagnosis_options *options,
		   struct diagnosis **opened, struct tacho_error *err)
{
	auto_release(diagnosis_free) struct diagnosis *diagnosis = calloc(1, sizeof(*diagnosis));

	if (!diagnosis)
		return error_no_memory(err);
	diagnosis->target = target;
	diagnosis->spots.options = *options;
	topdown_aside_open(&diagnosis->topdown, target);

	int status = watch_open(target, &diagnosis->watch, err);

	if (status == 0)
		status = hot_spots_open(&diagnosis->spots, target, diagnosis->watch,
					topdown_aside_crowds_pmu(&diagnosis->topdown), err);
	if (status < 0)
		return status;
	key_counts_open(&diagnosis->counts, target);
	status = watch_start(diagnosis->watch, err);
	if (status == 0)
		*opened = take_pointer(diagnosis);
	return status;
}

int diagnosis_wait(struct diagnosis *diagnosis, struct tacho_error *err)
{
	size_t count;
	struct pollfd *descriptors = hot_spots_descriptors(&diagnosis->spots, &count);
	bool runs =
		target_wait(diagnosis->target, descriptors, count, watch_poll(diagnosis->watch));
	/* After the end too: the records name the children for the last look. */
	int status = hot_spots_drain(&diagnosis->spots, err);

	return status < 0 ? status : runs;
}

size_t diagnosis_thread_count(const struct diagnosis *diagnosis)
{
	return watch_thread_count(diagnosis->watch);
}

static int analyse(struct diagnosis *diagnosis, struct result *result, struct tacho_error *err)
{
	const struct timeline *timeline = watch_timeline(diagnosis->watch);
	auto_call(time_split_free) struct time_split split = { 0 };

	if (time_split(timeline, faults_estimate_seconds(timeline), &split) < 0)
		return error_no_memory(err);

	int status = hot_spots_report(&diagnosis->spots, &split, result, err);

	if (status < 0)
		return status;
	time_add_verdict(&split, result);
	time_add_tables(&split, result);
	key_counts_report(&diagnosis->counts, &split, result);
	status = topdown_aside_report(&diagnosis->topdown,
				      time_percent(&split, time_computing(&split)), result, err);
	if (status == 0)
		status = hot_spots_find(&diagnosis->spots, &split, result, err);
	causes_merge(result);
	return status;
}

int diagnosis_finish(struct diagnosis *diagnosis, struct result *result, struct tacho_error *err)
{
	int status = watch_stop(diagnosis->watch, err);

	if (status == 0)
		status = key_counts_read(&diagnosis->counts, err);
	if (status == 0)
		status = topdown_aside_read(&diagnosis->topdown, err);
	if (status == 0)
		status = hot_spots_stop(&diagnosis->spots, err);
	return status < 0 ? status : analyse(diagnosis, result, err);
}

void diagnosis_free(struct diagnosis *diagnosis)
{
	hot_spots_close(&diagnosis->spots);
	key_counts_close(&diagnosis->counts);
	topdown_aside_close(&diagnosis->topdown);
	watch_free(diagnosis->watch);
	free(diagnosis);
}
