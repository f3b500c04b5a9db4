#include "analysis/memory/traffic/traffic.h"

#include "analysis/counts/counts.h"
#include "base/error.h"
#include "host/machine.h"

int traffic_open(struct traffic *traffic, const struct tables_options *given,
		 struct tacho_error *err)
{
	struct tables_options options = *given;
	int status;

	/* The vendors' tables give some of these names another meaning. */
	options.built_in_only = true;
	traffic->caches.quiet_undefined = traffic->dram.quiet_undefined = true;
	status = metric_set_open(&traffic->caches, &options, err);
	status = status ?: metric_set_add(&traffic->caches, "Caches,cpi", err);
	status = status ?: metric_set_open(&traffic->dram, &options, err);
	return status ?: metric_set_add(&traffic->dram, "DRAM", err);
}

void traffic_free(struct traffic *traffic)
{
	if (traffic->cache_counting)
		counting_free(traffic->cache_counting);
	if (traffic->dram_counting)
		counting_free(traffic->dram_counting);
	event_list_free(&traffic->cache_events);
	event_list_free(&traffic->dram_events);
	metric_set_free(&traffic->caches);
	metric_set_free(&traffic->dram);
}

static int check_worthwhile(const struct traffic *traffic, struct tacho_error *err)
{
	if (traffic->dram_counting && counting_check(traffic->dram_counting, NULL) == 0)
		return 0;

	int status = counting_check(traffic->cache_counting, err);

	if (status < 0 && err) {
		struct tacho_error cause = *err;

		error_context(err, "no cache event can be counted");
		error_remedy(err,
			     "%s%s'tacho mem misses' and 'tacho mem sharing' work without counters",
			     cause.remedy, *cause.remedy ? "; " : "");
	}
	return status;
}

int traffic_start(struct traffic *traffic, struct target *target, bool intervals,
		  struct tacho_error *err)
{
	struct counting_options whole = { .intervals = intervals };
	struct counting_options by_channel = { SPLIT_CPU, .intervals = intervals,
					       .each_pmu = true };
	int status = metric_set_plan(&traffic->caches, &traffic->cache_events, err);

	status = status ?: metric_set_plan(&traffic->dram, &traffic->dram_events, err);
	status = status ?:
			  counting_open(target, &traffic->cache_events, &whole,
					&traffic->cache_counting, err);
	if (status == 0 && traffic->dram_events.events.len)
		status = counting_open(target, &traffic->dram_events, &by_channel,
				       &traffic->dram_counting, err);
	return status ?: check_worthwhile(traffic, err);
}

uint64_t traffic_follow(struct traffic *traffic)
{
	uint64_t wait_ns = counting_follow(traffic->cache_counting);

	return traffic->dram_counting ? min_of(wait_ns, counting_follow(traffic->dram_counting)) :
					wait_ns;
}

static int report_caches(struct traffic *traffic, const struct tallies *tallies,
			 struct result *result, struct result *notes, struct tacho_error *err)
{
	int status = 0;

	result_table(result, "metrics");
	vec_for_each(tally, tallies)
		status = status ?: metric_set_report(&traffic->caches, tally, result, notes, err);
	counts_note_gaps(tallies, notes);
	return status;
}

/* The metrics allow for the time that was spent on another type of core. */
static void forget_hybrid_gaps(const struct traffic *traffic, struct tallies *tallies)
{
	if (tables_core_types(traffic->caches.tables)->len > 1)
		vec_for_each(tally, tallies)
			vec_for_each(count, &tally->counts)
				if (value_present(count->value) && !count->user_only)
					count->gap = (struct gap){ 0 };
}

static void note_no_controller(const struct metric_set *dram, struct result *notes)
{
	result_note(notes, "Memory bandwidth was not measured.",
		    dram->metrics.len ? dram->metrics.at[0]->missing :
					"tacho knows no counters of this CPU's memory controller",
		    machine_hypervisor() ?
			    "measure on the host: a virtual machine has no uncore PMUs" :
			    "'tacho list pmu' shows what the kernel's drivers offer");
}

int traffic_read(struct traffic *traffic, enum counting_period period, struct result *result,
		 struct result *notes, struct tacho_error *err)
{
	auto_tallies struct tallies caches = { 0 };
	auto_tallies struct tallies dram = { 0 };
	int status = counting_read(traffic->cache_counting, period, &caches, err);

	forget_hybrid_gaps(traffic, &caches);
	status = status ?: report_caches(traffic, &caches, result, notes, err);
	if (!traffic->dram_counting)
		note_no_controller(&traffic->dram, notes);
	else if (status == 0)
		status = counting_read(traffic->dram_counting, period, &dram, err);
	/* They were read a moment later, and are of the same interval. */
	vec_for_each(tally, &dram)
		tally->time = caches.len ? caches.at[0].time : tally->time;
	counts_note_gaps(&dram, notes);
	if (status == 0 && traffic_report_bandwidth(&traffic->dram, &dram, result) < 0)
		return error_no_memory(err);
	return status;
}

int traffic_import(struct traffic *traffic, const struct tallies *tallies, struct result *result,
		   struct tacho_error *err)
{
	traffic->caches.what_there_is = true;

	int status = metric_set_add(&traffic->caches, "DRAM", err) ?:
			     report_caches(traffic, tallies, result, result, err);

	if (status < 0 || table_length(result_find_table(result, "metrics")))
		return status;
	error_describe(err, ENOENT, "it has none of the cache and memory events of %s",
		       tables_cpu_id(traffic->caches.tables));
	error_remedy(err, "name the CPU that was measured with --cpu-id");
	return -ENOENT;
}
