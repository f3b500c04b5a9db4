/* Memory bandwidth by channel, node and socket. */
#include "analysis/memory/traffic/traffic.h"
#include "capture/take.h"
#include "host/files.h"
#include "host/topology.h"

#define BYTES_PER_MB 1e6

struct rates {
	struct value read, write, both; /* in MB/s; some controllers count only the last */
};

struct channel {
	const char *pmu;
	struct cpu_place place;
	struct rates rates;
	bool machine_wide;
};

struct channels VEC_OF(struct channel);

static struct value value_sum(struct value a, struct value b)
{
	return (struct value){ a.number + b.number, a.unit ?: b.unit,
			       quality_worst(a.quality, b.quality) };
}

static struct value rate_of(const struct metric_set *dram, const struct measured *measured,
			    const char *key)
{
	vec_for_each(metric, &dram->metrics)
		if (text_equal((*metric)->key, key))
			return measured_metric(measured, *metric, NULL);
	return (struct value){ .quality = QUALITY_UNSUPPORTED };
}

/* The model's formulas, over the counts of @first's PMU alone. */
static int add_channel(const struct metric_set *dram, const struct tally *tally,
		       const struct count *first, struct channels *channels)
{
	auto_call(measured_free) struct measured measured = { 0 };
	struct tally own = { .scope = tally->scope, .seconds = tally->seconds };
	int status = 0;

	vec_for_each(count, &tally->counts) {
		if (!count->pmu || !text_equal(count->pmu, first->pmu))
			continue;
		if (count < first)
			return 0;
		status = status ?: vec_push(&own.counts, *count);
	}
	status = status ?:
			  take_planned(dram->tables, &dram->plan, &own, dram->first_request,
				       &measured);
	vec_free(&own.counts);

	struct channel channel = { first->pmu,
				   topology_place(tally->scope.cpu),
				   { rate_of(dram, &measured, "dram_read_bandwidth"),
				     rate_of(dram, &measured, "dram_write_bandwidth"),
				     rate_of(dram, &measured, "dram_bandwidth") },
				   first->machine_wide };

	return status ?: vec_push(channels, channel);
}

static void set_rate(struct row *row, const char *key, struct value rate)
{
	row_set_real(row, key, value_present(rate) ? rate.number * BYTES_PER_MB : NAN);
}

static struct row *add_rates(struct result *result, const char *table, double time,
			     struct rates rates)
{
	struct row *row = table_add_row(result_table(result, table));

	if (!isnan(time))
		row_set_real(row, "time", time);
	set_rate(row, "read_bytes_per_second", rates.read);
	set_rate(row, "write_bytes_per_second", rates.write);
	set_rate(row, "bytes_per_second", rates.both);
	row_set_text(row, "quality", quality_name(rates.both.quality));
	return row;
}

enum grouping {
	BY_MACHINE,
	BY_SOCKET,
	BY_NODE
};

static int group_of(const struct channel *channel, enum grouping grouping)
{
	if (grouping == BY_MACHINE)
		return 0;
	return grouping == BY_SOCKET ? channel->place.socket : channel->place.node;
}

static struct rates sum_group(const struct channels *channels, enum grouping grouping, int group)
{
	struct rates sum = { 0 };

	vec_for_each(channel, channels) {
		if (group_of(channel, grouping) != group)
			continue;
		sum.read = value_sum(sum.read, channel->rates.read);
		sum.write = value_sum(sum.write, channel->rates.write);
		sum.both = value_sum(sum.both, channel->rates.both);
	}
	return sum;
}

static int find_groups(const struct channels *channels, enum grouping grouping, struct ids *groups)
{
	vec_for_each(channel, channels)
		if (vec_push(groups, group_of(channel, grouping)) < 0)
			return -ENOMEM;
	ids_sort(groups);
	return 0;
}

/*
 * A channel is known only by the CPU that reads it. Where a socket is divided into nodes and one
 * CPU reads for all of it, that does not tell the node.
 */
static bool nodes_are_known(const struct ids *of_channels)
{
	auto_vec struct ids with_cpus = { 0 };

	host_read_ids(&with_cpus, HOST_SYS, "devices/system/node/has_cpu");
	return of_channels->len >= with_cpus.len;
}

static void add_total(struct result *result, const char *name, struct value rate, double time,
		      bool machine_wide)
{
	struct row *row = result_add_metric(result, name, rate);

	if (!isnan(time))
		row_set_real(row, "time", time);
	if (machine_wide)
		row_set_flag(row, "machine_wide", true);
}

static int add_rows(const struct channels *channels, double time, struct result *result)
{
	auto_vec struct ids sockets = { 0 };
	auto_vec struct ids nodes = { 0 };

	if (find_groups(channels, BY_SOCKET, &sockets) < 0 ||
	    find_groups(channels, BY_NODE, &nodes) < 0)
		return -ENOMEM;
	if (!nodes_are_known(&nodes))
		nodes.len = 0;

	struct rates all = sum_group(channels, BY_MACHINE, 0);
	bool machine_wide = channels->at[0].machine_wide;

	add_total(result, "dram_read_bandwidth", all.read, time, machine_wide);
	add_total(result, "dram_write_bandwidth", all.write, time, machine_wide);
	add_total(result, "dram_bandwidth", all.both, time, machine_wide);
	vec_for_each(socket, &sockets)
		row_set_integer(add_rates(result, "memory_sockets", time,
					  sum_group(channels, BY_SOCKET, *socket)),
				"socket", *socket);
	vec_for_each(node, &nodes)
		row_set_integer(add_rates(result, "memory_nodes", time,
					  sum_group(channels, BY_NODE, *node)),
				"node", *node);
	vec_for_each(channel, channels) {
		struct row *row = add_rates(result, "memory_channels", time, channel->rates);

		row_set_text(row, "channel", channel->pmu);
		row_set_integer(row, "socket", channel->place.socket);
		row_set_null(row, "node");
		if (nodes.len)
			row_set_integer(row, "node", channel->place.node);
	}
	return 0;
}

int traffic_report_bandwidth(const struct metric_set *dram, const struct tallies *tallies,
			     struct result *result)
{
	auto_vec struct channels channels = { 0 };

	vec_for_each(tally, tallies)
		vec_for_each(count, &tally->counts)
			if (count->pmu && add_channel(dram, tally, count, &channels) < 0)
				return -ENOMEM;
	return channels.len ? add_rows(&channels, tallies->at[0].time, result) : 0;
}
