/* The file in which a program that uses libtacho leaves its regions for `tacho stat`. */
#include "capture/regions.h"

#include "analysis/counts/regions.h"
#include "fuzz.h"
#include "render/render.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	auto_result struct result *result = result_new("stat");
	auto_close int fd = file_open_regular(fuzz_file(data, size));
	struct tacho_error err;

	if (regions_read(fd, result, &err) < 0)
		return 0;
	regions_summarize(result);
	format_text.render(result, &(struct render_options){ 0 }, fuzz_sink(), &err);
	return 0;
}
