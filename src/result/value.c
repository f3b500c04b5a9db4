#include "result/value.h"

const char *quality_name(enum quality quality)
{
	static const char *const names[] = {
		[QUALITY_MEASURED] = "measured",       [QUALITY_SCALED] = "scaled",
		[QUALITY_ESTIMATED] = "estimated",     [QUALITY_NOT_COUNTED] = "not-counted",
		[QUALITY_UNSUPPORTED] = "unsupported",
	};

	return names[quality];
}

struct value value_ratio(struct value a, struct value b, double factor, const char *unit)
{
	struct value ratio = { .unit = unit, .quality = quality_worst(a.quality, b.quality) };

	if (value_present(ratio) && b.number == 0)
		ratio.quality = QUALITY_NOT_COUNTED;
	if (value_present(ratio))
		ratio.number = factor * a.number / b.number;
	return ratio;
}
