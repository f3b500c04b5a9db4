#include "base/figure.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/macros.h"

static const struct figure absent = { "-" };

struct figure figure_fixed(double number, int decimals)
{
	struct figure figure = { "" };
	char plain[36];

	if (!isfinite(number))
		return absent;
	if (fabs(number) >= 1e21) {
		snprintf(figure.text, sizeof(figure.text), "%.3g", number);
		return figure;
	}
	snprintf(plain, sizeof(plain), "%.*f", decimals, number);

	size_t sign = plain[0] == '-';
	size_t whole = sign + strspn(plain + sign, "0123456789");
	char *end = figure.text;

	for (size_t i = 0; plain[i]; i++) {
		if (i > sign && i < whole && (whole - i) % 3 == 0)
			*end++ = ',';
		*end++ = plain[i];
	}
	return figure;
}

struct figure figure_count(double count)
{
	return figure_fixed(count, 0);
}

static struct figure with_suffix(struct figure figure, const char *suffix)
{
	strncat(figure.text, suffix, sizeof(figure.text) - strlen(figure.text) - 1);
	return figure;
}

/* Three significant digits, in the largest of @count units, each @step times the last. */
static struct figure in_units(double number, double step, const char *const units[], size_t count)
{
	size_t unit = 0;
	int decimals = 0;

	if (!isfinite(number))
		return absent;
	for (; unit + 1 < count && fabs(number) >= step - 0.5; unit++)
		number /= step;
	if (unit > 0)
		decimals = (fabs(number) < 9.995) + (fabs(number) < 99.95);
	return with_suffix(figure_fixed(number, decimals), units[unit]);
}

struct figure figure_short(double count)
{
	static const char *const units[] = { "", " k", " M", " G", " T" };

	return in_units(count, 1000, units, ARRAY_SIZE(units));
}

struct figure figure_percent(double percent)
{
	return isfinite(percent) ? with_suffix(figure_fixed(percent, 1), "%") : absent;
}

struct figure figure_seconds(double seconds)
{
	static const char *const units[] = { " ns", " us", " ms", " s" };

	if (seconds == 0)
		return (struct figure){ "0 s" };
	return in_units(seconds * 1e9, 1000, units, ARRAY_SIZE(units));
}

struct figure figure_bytes(double bytes)
{
	static const char *const units[] = { " B", " KiB", " MiB", " GiB", " TiB" };

	return in_units(bytes, 1024, units, ARRAY_SIZE(units));
}
