/* A JSON result with call trees, in every format. */
#include "fuzz.h"
#include "render/render.h"
#include "result/json.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const struct format *const formats[] = { &format_text, &format_json, &format_csv,
						 &format_folded, &format_pprof };
	auto_free char *text = fuzz_text(data, size);
	auto_result struct result *result = NULL;
	struct tacho_error err;

	if (result_parse_json(text, &result, &err) < 0)
		return 0;
	for (size_t i = 0; i < ARRAY_SIZE(formats); i++)
		formats[i]->render(result, &(struct render_options){ 0 }, fuzz_sink(), &err);
	return 0;
}
