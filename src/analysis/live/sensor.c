#include "analysis/live/sensor.h"

#include "base/clock.h"
#include "base/error.h"
#include "capture/take.h"
#include "host/machine.h"

#define NO_BASE CAPACITY_SECONDS

/*
 * The models' metrics that give the quantities. Most are a ratio, which is then multiplied by its
 * base: both sides of a ratio are counted together, so it holds however the groups take turns.
 */
static const struct {
	const char *metric;
	double factor;
	enum quantity base;
} recipes[QUANTITIES] = {
	[CYCLES] = { "core_cycles", 1, NO_BASE },
	[INSTRUCTIONS] = { "ipc", 1, CYCLES },
	[UNHALTED_SECONDS] = { "cycle_time", 1e-9, CYCLES },
	[L2_MISSES] = { "l2_mpki", 1e-3, INSTRUCTIONS },
	[LLC_MISSES] = { "core_llc_mpki", 1e-3, INSTRUCTIONS },
	[MISPREDICT_CYCLES] = { "mispredict_share", 1e-2, CYCLES },
	[L1_BOUND_CYCLES] = { "l1_bound_share", 1e-2, CYCLES },
	[UNCORE_LLC_MISSES] = { "uncore_llc_misses", 1, NO_BASE },
	[MEMORY_BYTES] = { "dram_bandwidth", 1e6, WALL_SECONDS },
	[MEMORY_READ_BYTES] = { "dram_read_bandwidth", 1e6, WALL_SECONDS },
	[MEMORY_WRITE_BYTES] = { "dram_write_bandwidth", 1e6, WALL_SECONDS },
};

static const struct {
	const char *event;
	enum quantity quantity;
	double factor;
} software[] = {
	{ "context-switches", CONTEXT_SWITCHES, 1 },
	{ "cpu-migrations", MIGRATIONS, 1 },
	{ "page-faults", PAGE_FAULTS, 1 },
	{ "task-clock", BUSY_SECONDS, 1e-3 },
};

#define SOFTWARE_GROUP "{context-switches,cpu-migrations,page-faults}"

static bool is_wanted(const struct sensor *sensor, enum quantity quantity)
{
	return sensor->kind == SENSOR_UNCORE ? quantity_is_uncore(quantity) :
					       quantity_is_core(quantity);
}

static void explain_missing(const struct metric *metric, enum quantity quantity,
			    struct tacho_error *gap)
{
	if (quantity_is_uncore(quantity) && machine_hypervisor()) {
		error_describe(gap, ENOENT, "this virtual machine has no uncore PMU for it");
		error_remedy(gap, "measure on the host");
	} else if (text_equal(metric->missing, METRIC_UNDEFINED)) {
		error_describe(gap, ENOENT, "no event of this CPU is known to count it");
	} else {
		error_describe(gap, ENOENT, "%s", metric->missing);
		error_remedy(gap, "'tacho list pmu' shows what the kernel's drivers offer");
	}
}

static void choose_metrics(struct sensor *sensor, enum quantity quantity, struct tacho_error *gap)
{
	const struct core_types *cores = tables_core_types(sensor->set.tables);

	vec_for_each(each, &sensor->set.metrics) {
		const struct metric *metric = *each;

		if (!text_equal(metric->key, recipes[quantity].metric))
			continue;
		if (metric->missing)
			explain_missing(metric, quantity, gap);
		for (size_t i = 0; !metric->missing && i < sensor->core_types.len; i++)
			if (cores->at[i] == metric->core)
				sensor->core_types.at[i].of[quantity] = metric;
	}
}

int sensor_open(struct sensor *sensor, enum sensor_kind kind, const struct target_spec *target,
		struct tacho_error gaps[QUANTITIES], struct tacho_error *err)
{
	/* The vendors' tables give some of these names another meaning. */
	struct tables_options options = { .built_in_only = true };

	take_suit_target(&options, target, kind == SENSOR_TASKS ? SPLIT_THREAD : SPLIT_CORE);
	sensor->kind = kind;

	int status = metric_set_open(&sensor->set, &options, err);

	if (status < 0)
		return status;
	if (!vec_extend(&sensor->core_types,
			kind == SENSOR_UNCORE ? 1 : tables_core_types(sensor->set.tables)->len))
		return error_no_memory(err);
	for (enum quantity i = 0; status == 0 && i < QUANTITIES; i++) {
		if (!is_wanted(sensor, i))
			continue;
		status = metric_set_add(&sensor->set, recipes[i].metric, err);
		choose_metrics(sensor, i, &gaps[i]);
	}
	status = status ?: metric_set_plan(&sensor->set, &sensor->events, err);
	if (status < 0 || kind == SENSOR_UNCORE)
		return status;
	return event_list_parse(
		&sensor->events,
		kind == SENSOR_TASKS ? SOFTWARE_GROUP ",task-clock" : SOFTWARE_GROUP, err);
}

void sensor_free(struct sensor *sensor)
{
	event_list_free(&sensor->events);
	metric_set_free(&sensor->set);
	vec_free(&sensor->core_types);
}

static struct amount amount_of(struct value value, double factor, double running_ns,
			       double running_percent)
{
	struct amount amount = { true, value.quality, fmax(value.number, 0) * factor };

	if (running_ns > 0 && running_percent > 0) {
		amount.running_seconds = running_ns / (double)NS_PER_S;
		amount.enabled_seconds = amount.running_seconds * 100 / running_percent;
	}
	return amount;
}

static void set_gap(struct tacho_error *gaps, enum quantity quantity, struct gap gap)
{
	if (!gaps || !gap.cause)
		return;
	error_describe(&gaps[quantity], ENODATA, "%s", gap.cause);
	error_remedy(&gaps[quantity], "%s", gap.remedy ?: "");
}

static void take_software(const struct tally *tally, struct amounts *amounts,
			  struct tacho_error *gaps)
{
	vec_for_each(count, &tally->counts) {
		for (size_t i = 0; i < ARRAY_SIZE(software); i++) {
			if (!text_equal(count->event, software[i].event))
				continue;
			if (value_present(count->value))
				amount_add(&amounts->of[software[i].quantity],
					   amount_of(count->value, software[i].factor,
						     count->running_ns, count->running_percent));
			else
				set_gap(gaps, software[i].quantity, count->gap);
		}
	}
}

static struct amount follow_recipe(const struct measured *measured, const struct metric *metric,
				   enum quantity quantity, struct amount base,
				   struct tacho_error *gaps)
{
	struct measured_basis basis;
	struct value value = measured_metric(measured, metric, &basis);

	if (basis.lacking) {
		set_gap(gaps, quantity, (struct gap){ basis.cause, basis.remedy });
		return (struct amount){ 0 };
	}
	/* All was counted, and the formula divides by 0: nothing ran. */
	if (!value_present(value))
		value = (struct value){ 0 };
	value.quality = quality_worst(value.quality, base.quality);
	return amount_of(value, recipes[quantity].factor * base.number, basis.running_ns,
			 basis.running_percent);
}

static struct amounts take_core_type(const struct sensor_metrics *metrics,
				     const struct measured *measured, struct tacho_error *gaps)
{
	struct amounts amounts = { 0 };

	for (enum quantity i = 0; i < QUANTITIES; i++) {
		enum quantity on = recipes[i].base;
		struct amount base = on == NO_BASE	? amount_exactly(1) :
				     on == WALL_SECONDS ? amount_exactly(measured->seconds) :
							  amounts.of[on];

		if (metrics->of[i] && base.present)
			amounts.of[i] = follow_recipe(measured, metrics->of[i], i, base, gaps);
		else if (!base.present && gaps && gaps[on].code)
			gaps[i] = gaps[on];
	}
	return amounts;
}

int sensor_take(const struct sensor *sensor, const struct tally *tally, struct amounts *amounts,
		struct tacho_error gaps[QUANTITIES])
{
	auto_call(measured_free) struct measured measured = { 0 };
	bool incomplete[QUANTITIES] = { false };

	if (take_planned(sensor->set.tables, &sensor->set.plan, tally, sensor->set.first_request,
			 &measured) < 0)
		return -ENOMEM;
	take_software(tally, amounts, gaps);
	vec_for_each(metrics, &sensor->core_types) {
		struct amounts own = take_core_type(metrics, &measured, gaps);

		for (enum quantity i = 0; i < QUANTITIES; i++) {
			amount_add(&amounts->of[i], own.of[i]);
			incomplete[i] |= own.of[CYCLES].number > 0 && !own.of[i].present;
		}
	}
	/* Tasks that ran on two types of core have what both types count. */
	for (enum quantity i = 0; i < QUANTITIES; i++)
		if (incomplete[i] && quantity_is_core(i))
			amounts->of[i] = (struct amount){ 0 };
	return 0;
}
