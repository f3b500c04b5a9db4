/* The output of perf stat, through to its metrics and their layouts. */
#include "capture/perf_stat.h"

#include "analysis/counts/counts.h"
#include "fuzz.h"
#include "render/render.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const struct format *const formats[] = { &format_text, &format_perf_separated,
						 &format_perf_json };
	auto_free char *text = fuzz_text(data, size);
	auto_perf_stat struct perf_stat stat = { 0 };
	auto_result struct result *result = result_new("stat");

	if (perf_stat_parse(text, &stat, NULL) < 0)
		return 0;
	vec_for_each(tally, &stat.tallies)
		counts_report(tally, result);
	counts_note_gaps(&stat.tallies, result);
	perf_stat_describe(&stat, result);
	for (size_t i = 0; i < ARRAY_SIZE(formats); i++)
		formats[i]->render(result, &(struct render_options){ .separator = "," },
				   fuzz_sink(), NULL);
	return 0;
}
