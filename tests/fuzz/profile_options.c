/* The arguments of --sort, --time and --symbols. */
#include "analysis/profile/profile.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	auto_free char *text = fuzz_text(data, size);
	auto_call(filter_free) struct filter filter = { 0 };
	struct profile_keys keys = { 0 };
	struct tacho_error err;

	profile_keys_parse(&keys, text, &err);
	filter_parse_names(&filter.symbols, text, &err);
	filter_parse_times(&filter.times, text, &err);
	vec_for_each(range, &filter.times)
		if (range->start > range->end)
			abort();
	filter_place_times(&filter, 1, UINT64_MAX);
	return 0;
}
