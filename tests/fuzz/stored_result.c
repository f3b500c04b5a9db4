/* A JSON result of any command, in every format and compared with itself. */
#include <math.h>

#include "analysis/diagnose/baseline.h"
#include "analysis/diff/diff.h"
#include "fuzz.h"
#include "render/render.h"
#include "result/json.h"

static void render(const struct result *result)
{
	const struct format *const formats[] = { &format_text,	 &format_json,	&format_csv,
						 &format_folded, &format_pprof, &format_html };
	struct tacho_error err;

	for (size_t i = 0; i < ARRAY_SIZE(formats); i++)
		formats[i]->render(result, &(struct render_options){ 0 }, fuzz_sink(), &err);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	auto_free char *text = fuzz_text(data, size);
	auto_result struct result *result = NULL;
	auto_result struct result *changes = result_new("diff");
	static const struct filter all;
	struct diff_options options = { .fail_above = NAN, .filter = &all };
	struct tacho_error err;

	if (result_parse_json(text, &result, &err) < 0)
		return 0;
	render(result);
	if (diff_results((struct diff_input){ "a", result }, (struct diff_input){ "b", result },
			 &options, changes, &err) == 0)
		render(changes);

	auto_result struct result *later = NULL;

	if (baseline_check(result, "a", &err) == 0 && result_parse_json(text, &later, &err) == 0) {
		baseline_compare(result, "a", later);
		render(later);
	}
	return 0;
}
