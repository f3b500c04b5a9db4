#include "analysis/time/scattered.h"

#include <errno.h>
#include <stdio.h>

#define LEAST_OBJECTS 4

/* The waits of one call. */
struct family {
	struct wait_cost sum; /* with the wait of the longest */
	double longest;
	size_t common; /* the length of what all their objects start with */
};

struct families {
	struct intern keys; /* their numbers index @all */
	struct VEC_OF(struct family) all;
};

static void families_free(struct families *families)
{
	intern_free(&families->keys);
	vec_free(&families->all);
}

/* Each lock is a wait of its own, since it has its own holders. */
static bool may_merge(const struct wait_cost *cost)
{
	return cost->use != USE_LOCK && cost->wait->object[0] && cost->wait->call[0];
}

static struct family *family_of(struct families *families, const struct wait_cost *cost)
{
	char key[sizeof(cost->wait->call) + 16];
	int length = snprintf(key, sizeof(key), "%d %s", cost->wait->kind, cost->wait->call);
	int64_t index = intern_bytes(&families->keys, key, (size_t)length);
	struct family first = { { cost->wait, cost->use },
				cost->seconds,
				strlen(cost->wait->object) };

	if (index < 0 ||
	    ((size_t)index == families->all.len && vec_push(&families->all, first) < 0))
		return NULL;
	return &families->all.at[index];
}

static void join(struct family *family, const struct wait_cost *cost)
{
	size_t common = 0;

	while (common < family->common &&
	       cost->wait->object[common] == family->sum.wait->object[common])
		common++;
	family->common = common;
	family->sum.seconds += cost->seconds;
	family->sum.threads = max_of(family->sum.threads, cost->threads);
	family->sum.objects++;
}

static bool is_scattered(const struct family *family)
{
	return family->sum.objects >= LEAST_OBJECTS && family->longest < family->sum.seconds / 2;
}

static int name_pattern(struct family *family)
{
	const char *object = family->sum.wait->object;

	while (family->common && !strchr("/:", object[family->common - 1]))
		family->common--;
	return asprintf(&family->sum.pattern, "%.*s*", (int)family->common, object) < 0 ? -ENOMEM :
											  0;
}

int scattered_waits_merge(struct time_split *split)
{
	auto_call(families_free) struct families families = { 0 };
	size_t kept = 0;

	vec_for_each(cost, &split->waits) {
		struct family *family = may_merge(cost) ? family_of(&families, cost) : NULL;

		if (family)
			join(family, cost);
		else if (may_merge(cost))
			return -ENOMEM;
	}
	vec_for_each(cost, &split->waits)
		if (!may_merge(cost) || !is_scattered(family_of(&families, cost)))
			split->waits.at[kept++] = *cost;
	split->waits.len = kept;
	vec_for_each(family, &families.all) {
		if (!is_scattered(family))
			continue;
		if (name_pattern(family) < 0)
			return -ENOMEM;
		split->waits.at[split->waits.len++] = family->sum;
	}
	return 0;
}
