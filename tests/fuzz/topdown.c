/* The first line as --nodes and as --core, and the rest as counts for `topdown -i`. */
#include "analysis/topdown/import.h"
#include "capture/perf_stat.h"
#include "cli/topdown/arguments.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	auto_free char *text = fuzz_text(data, size);
	char *counts = text;
	struct topdown_options options = { .tables.cpu_id = "GenuineIntel-6-97-2",
					   .level = 2,
					   .nodes = strsep(&counts, "\n") };
	auto_result struct result *result = result_new("topdown");
	auto_perf_stat struct perf_stat stat = { 0 };
	auto_vec struct ids cpus = { 0 };
	struct tacho_error err;

	topdown_parse_cores(options.nodes, &cpus, &err);
	if (!counts || perf_stat_parse(counts, &stat, &err) < 0 ||
	    topdown_import(&options, &stat.tallies, result, &err) < 0)
		return 0;
	vec_for_each(row, &result_table(result, "topdown")->rows)
		if (row_number(*row, "percent") < 0 || row_number(*row, "percent") > 100)
			abort();
	format_text.render(result, &(struct render_options){ 0 }, fuzz_sink(), &err);
	format_toplev.render(result, &(struct render_options){ .separator = "," }, fuzz_sink(),
			     &err);
	return 0;
}
