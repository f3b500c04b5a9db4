#include "base/nearest.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "base/error.h"
#include "base/text.h"

static bool same_letter(char a, char b)
{
	return tolower((unsigned char)(a == '_' ? '-' : a)) ==
	       tolower((unsigned char)(b == '_' ? '-' : b));
}

/* Insertions, deletions, replacements and swaps of neighbours; both names fit the table. */
static unsigned int edit_distance(const char *a, size_t a_length, const char *b, size_t b_length)
{
	unsigned char cost[NEAREST_NAME_SIZE][NEAREST_NAME_SIZE];

	for (size_t i = 0; i <= a_length; i++) {
		for (size_t j = 0; j <= b_length; j++) {
			if (i == 0 || j == 0) {
				cost[i][j] = (unsigned char)(i + j);
				continue;
			}

			int best = min_of(cost[i - 1][j], cost[i][j - 1]) + 1;

			best = min_of(best, cost[i - 1][j - 1] + !same_letter(a[i - 1], b[j - 1]));
			if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) &&
			    same_letter(a[i - 2], b[j - 1]))
				best = min_of(best, cost[i - 2][j - 2] + 1);
			cost[i][j] = (unsigned char)best;
		}
	}
	return cost[a_length][b_length];
}

void nearest_offer(struct nearest *nearest, const char *name)
{
	size_t typed_length = strlen(nearest->typed);
	size_t length = strlen(name);

	if (typed_length >= NEAREST_NAME_SIZE || length >= NEAREST_NAME_SIZE)
		return;

	unsigned int distance = edit_distance(nearest->typed, typed_length, name, length);
	unsigned int limit = 1 + (unsigned int)typed_length / 4;

	/* A name of which the user typed a part ranks behind every slip of the finger. */
	if (distance > limit && (typed_length < 3 || !strcasestr(name, nearest->typed)))
		return;

	size_t place = 0;

	for (; place < nearest->count && nearest->best[place].distance <= distance; place++)
		if (text_equal(nearest->best[place].name, name))
			return;
	if (place == NEAREST_COUNT)
		return;
	if (nearest->count < NEAREST_COUNT)
		nearest->count++;
	memmove(&nearest->best[place + 1], &nearest->best[place],
		(nearest->count - 1 - place) * sizeof(nearest->best[0]));
	text_copy(nearest->best[place].name, NEAREST_NAME_SIZE, name);
	nearest->best[place].distance = distance;
}

void nearest_remedy(const struct nearest *nearest, const char *prefix, const char *see_also,
		    struct tacho_error *err)
{
	char names[NEAREST_COUNT * (NEAREST_NAME_SIZE + 16)] = "";

	for (size_t i = 0; i < nearest->count; i++) {
		const char *joint = i + 1 == nearest->count ? " or " : ", ";
		size_t used = strlen(names);

		snprintf(names + used, sizeof(names) - used, "%s%s%s", i ? joint : "", prefix,
			 nearest->best[i].name);
	}
	if (nearest->count)
		error_remedy(err, "did you mean %s? %s", names, see_also);
	else
		error_remedy(err, "%s", see_also);
}
