#include "event/tables/cpu_id.h"

#include <inttypes.h>
#include <regex.h>
#include <stdio.h>
#include <strings.h>

#include "base/error.h"
#include "base/text.h"

#define MIDR_VERSION UINT64_C(0x00f0000f) /* the variant above the revision */
#define PATTERN_LIMIT 200
#define REPEATS_LIMIT 4
#define HEX_DIGITS "0123456789abcdefABCDEF"
#define SKYLAKE_SERVER "GenuineIntel-6-55"

static bool parse_hex(const char *text, uint64_t *number)
{
	const char *digits = strncasecmp(text, "0x", 2) == 0 ? text + 2 : text;
	size_t length = strspn(digits, HEX_DIGITS);

	*number = strtoull(digits, NULL, 16);
	return length && length <= 16 && !digits[length];
}

static const char *usual_vendor(const char *typed)
{
	static const char *const vendors[] = { "GenuineIntel", "AuthenticAMD", "HygonGenuine" };

	for (size_t i = 0; i < ARRAY_SIZE(vendors); i++)
		if (strcasecmp(typed, vendors[i]) == 0)
			return vendors[i];
	return typed;
}

static bool normalise_x86(const char *typed, char id[CPU_ID_SIZE])
{
	char copy[CPU_ID_SIZE / 2], *rest = copy;
	uint64_t family, model, stepping;

	if (strlen(typed) >= sizeof(copy))
		return false;
	text_copy(copy, sizeof(copy), typed);

	const char *vendor = strsep(&rest, "-"), *family_text = strsep(&rest, "-");
	const char *model_text = strsep(&rest, "-");

	if (!model_text || !*vendor || strchr(vendor, '/') ||
	    text_to_u64(family_text, &family) < 0 || !parse_hex(model_text, &model) ||
	    (rest && !parse_hex(rest, &stepping)))
		return false;

	int length = snprintf(id, CPU_ID_SIZE, "%s-%" PRIu64 "-%" PRIX64, usual_vendor(vendor),
			      family, model);

	if (rest)
		snprintf(id + length, CPU_ID_SIZE - length, "-%" PRIX64, stepping);
	return true;
}

int cpu_id_normalise(const char *typed, char id[CPU_ID_SIZE], struct tacho_error *err)
{
	uint64_t midr;

	if (parse_hex(typed, &midr) && midr >> 24) {
		snprintf(id, CPU_ID_SIZE, "0x%016" PRIx64, midr);
		return 0;
	}

	bool valid = normalise_x86(typed, id);

	if (valid && !text_equal(id, SKYLAKE_SERVER))
		return 0;
	if (valid)
		error_describe(err, EINVAL, "%s is two CPUs, told apart by the stepping", id);
	else
		error_describe(err, EINVAL, "'%s' is not a CPU id", typed);
	error_remedy(err, "write it like GenuineIntel-6-55-4, AuthenticAMD-25-11 or 0x410fd4f0; "
			  "'tacho tables' shows a machine's own");
	return -EINVAL;
}

bool cpu_id_is_arm(const char *id)
{
	return text_after(id, "0x");
}

bool cpu_id_is_intel(const char *id)
{
	return text_after(id, "GenuineIntel-");
}

static bool midr_matches(const char *pattern, const char *id)
{
	uint64_t row, midr;

	return parse_hex(pattern, &row) && parse_hex(id, &midr) &&
	       (row & ~MIDR_VERSION) == (midr & ~MIDR_VERSION) &&
	       (midr & MIDR_VERSION) >= (row & MIDR_VERSION);
}

/* The dashes between fields, as against those of a range in brackets. */
static size_t count_separators(const char *pattern)
{
	size_t count = 0;

	for (int brackets = 0; *pattern; pattern++) {
		brackets += (*pattern == '[') - (*pattern == ']');
		count += *pattern == '-' && brackets == 0;
	}
	return count;
}

/* Counts, back-references and repeats of repeats could take without end, and no table has them. */
static bool is_modest(const char *pattern)
{
	size_t repeats = 0;

	for (const char *at = pattern; (at = strpbrk(at, "*+")); at++)
		repeats++;
	return strlen(pattern) <= PATTERN_LIMIT && repeats <= REPEATS_LIMIT &&
	       !strpbrk(pattern, "{\\");
}

bool cpu_id_matches(const char *pattern, const char *id)
{
	if (cpu_id_is_arm(id))
		return midr_matches(pattern, id);

	char subject[CPU_ID_SIZE];
	size_t literal = strcspn(pattern, "([.");

	text_copy(subject, sizeof(subject), id);
	if (count_separators(subject) == 3 && count_separators(pattern) < 3)
		*strrchr(subject, '-') = '\0';
	/* Compiling is slow, and a map file has hundreds of rows. */
	if (!pattern[literal])
		return strcasecmp(pattern, subject) == 0;
	if (strncasecmp(pattern, subject, literal) != 0)
		return false;

	regex_t regex;
	regmatch_t match;

	if (!is_modest(pattern) || regcomp(&regex, pattern, REG_EXTENDED) != 0)
		return false;

	bool matches = regexec(&regex, subject, 1, &match, 0) == 0 && match.rm_so == 0 &&
		       !subject[match.rm_eo];

	regfree(&regex);
	return matches;
}
