#include "count/reading.h"

static double running_share(struct reading reading)
{
	if (reading.running_ns >= reading.enabled_ns)
		return 1;
	return (double)reading.running_ns / (double)reading.enabled_ns;
}

struct value reading_scale(struct reading reading)
{
	struct value value = { .quality = reading_quality(reading) };

	if (value_present(value))
		value.number = (double)reading.raw / running_share(reading);
	return value;
}

double reading_running_percent(struct reading reading)
{
	return 100 * running_share(reading);
}
