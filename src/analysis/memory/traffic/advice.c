/* What the figures of `mem stat` call for. */
#include "analysis/memory/traffic/traffic.h"
#include "base/figure.h"

#define SMALLEST_COST_PERCENT 10
#define SMALLEST_SPLIT_PERCENT 5
#define SMALLEST_REMOTE_PERCENT 20
#define LOPSIDED_PERCENT 80
#define BUSY_BYTES_PER_SECOND 1e9
/* A shorter run is mostly its own start, with cold caches. */
#define FEWEST_JUDGED_ACCESSES 1e7

/* Typical stalls in cycles, allowing for overlap. They only rank the findings. */
#define LAST_LEVEL_MISS_CYCLES 60
#define PAGE_WALK_CYCLES 30

/* On a hybrid CPU, that of the fastest type of core. NAN if it has no value. */
static double metric(const struct result *totals, const char *name)
{
	const struct row *row = table_find_row(result_find_table(totals, "metrics"), "name", name);

	return row_number(row, "value");
}

static void add(struct result *result, const char *kind, double percent, const char *summary,
		const char *advice)
{
	result_add_finding(result, &(struct finding){ kind, summary, advice, fmin(percent, 100),
						      QUALITY_ESTIMATED });
}

static void advise_on_misses(const struct result *totals, struct result *result)
{
	static const struct {
		const char *metric, *kind, *what, *advice;
		double cycles;
	} misses[] = {
		{ "l3_mpki", "cache-misses", "misses of the last-level cache",
		  "Improve locality: walk data in order, work on blocks that fit the cache, and "
		  "keep hot fields together. 'tacho mem misses' finds the loads.",
		  LAST_LEVEL_MISS_CYCLES },
		{ "dtlb_mpki", "tlb-misses", "page walks for data",
		  "Put the large arrays in huge pages: madvise(MADV_HUGEPAGE), or run with "
		  "GLIBC_TUNABLES=glibc.malloc.hugetlb=1.",
		  PAGE_WALK_CYCLES },
		{ "itlb_mpki", "tlb-misses", "page walks for code",
		  "Pack the hot code with profile-guided optimisation, or map it in huge pages.",
		  PAGE_WALK_CYCLES },
	};

	for (size_t i = 0; i < ARRAY_SIZE(misses); i++) {
		double mpki = metric(totals, misses[i].metric);
		double percent = 100 * mpki * misses[i].cycles / (1000 * metric(totals, "cpi"));

		if (percent >= SMALLEST_COST_PERCENT)
			add(result, misses[i].kind, percent,
			    result_printf(result, "There are %s %s in 1,000 instructions.",
					  figure_fixed(mpki, 1).text, misses[i].what),
			    misses[i].advice);
	}
}

static void advise_on_alignment(const struct result *totals, struct result *result)
{
	double split = metric(totals, "split_share");

	if (split >= SMALLEST_SPLIT_PERCENT)
		add(result, "cache-misses", split,
		    result_printf(result, "%s of the loads straddle two cache lines.",
				  figure_percent(split).text),
		    "Align the hot arrays to 64 bytes, with alignas or aligned_alloc(), and avoid "
		    "packed structs.");
}

static void advise_on_binding(const struct result *totals, struct result *result)
{
	const struct table *sockets = result_find_table(totals, "memory_sockets");
	double remote = metric(totals, "cross_socket_share"), sum = 0, most = 0;

	/* Where hardly anything leaves the caches, it does not matter where it goes. */
	if (remote >= SMALLEST_REMOTE_PERCENT && !(metric(totals, "l3_mpki") < 1))
		add(result, "numa-remote", remote,
		    result_printf(result, "%s of what misses the caches comes from another socket.",
				  figure_percent(remote).text),
		    "Bind threads and their memory to one node: numactl --cpunodebind=0 "
		    "--membind=0. 'tacho mem numa' names the data.");
	for (size_t i = 0; i < table_length(sockets); i++) {
		double rate = row_number(table_row(sockets, i), "bytes_per_second");

		sum += rate;
		most = fmax(most, rate);
	}
	if (table_length(sockets) > 1 && sum >= BUSY_BYTES_PER_SECOND &&
	    100 * most / sum >= LOPSIDED_PERCENT)
		add(result, "numa-imbalance", 100 * most / sum,
		    result_printf(result, "One socket's memory carries %s of the traffic.",
				  figure_percent(100 * most / sum).text),
		    "If threads run on every socket, let each first touch its own data, or use "
		    "numactl --interleave=all.");
}

void traffic_advise(const struct result *totals, struct result *result)
{
	if (!(metric(totals, "l1d_accesses") < FEWEST_JUDGED_ACCESSES)) {
		advise_on_misses(totals, result);
		advise_on_alignment(totals, result);
	}
	advise_on_binding(totals, result);
	table_sort_descending(result_table(result, "findings"), 0, "percent");
}
