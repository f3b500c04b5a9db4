#include "analysis/profile/keys.h"

#include <string.h>

#include "base/cleanup.h"
#include "base/error.h"
#include "base/nearest.h"

#define NO_KEY PROFILE_KEY_COUNT

/* perf also takes the start of a key's name, and its users type "sym". */
static int find_key(const char *word, struct tacho_error *err)
{
	static const char *const names[] = { "comm",	"pid", "tid",  "dso",	  "symbol",
					     "srcline", "cpu", "wait", "srcfile", "overhead" };
	struct nearest nearest = { .typed = word };

	for (int key = 0; key <= NO_KEY; key++) {
		if (strncasecmp(names[key], word, strlen(word)) == 0)
			return key;
		nearest_offer(&nearest, names[key]);
	}
	error_describe(err, EINVAL, "unknown sort key '%s'", word);
	nearest_remedy(&nearest, "",
		       "the keys are comm, pid, tid, cpu, dso, symbol, srcline, srcfile and wait",
		       err);
	return -EINVAL;
}

static void add_once(struct profile_keys *keys, enum profile_key key)
{
	if (!(profile_keys_bits(keys) & KEY_BIT(key)))
		keys->at[keys->count++] = key;
}

int profile_keys_parse(struct profile_keys *keys, const char *text, struct tacho_error *err)
{
	auto_free char *copy = strdup(text);
	char *rest = copy;

	if (!copy)
		return error_no_memory(err);
	for (const char *word; (word = strtok_r(rest, ", ", &rest));) {
		int key = find_key(word, err);

		if (key < 0)
			return key;
		if (key != NO_KEY)
			add_once(keys, key);
	}
	return keys->count ? 0 : error_set(err, EINVAL, "no sort key is given");
}

unsigned int profile_keys_bits(const struct profile_keys *keys)
{
	unsigned int bits = 0;

	for (size_t i = 0; i < keys->count; i++)
		bits |= KEY_BIT(keys->at[i]);
	return bits;
}
