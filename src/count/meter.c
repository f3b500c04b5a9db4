#include "count/meter.h"

#include <sys/resource.h>

#include "base/clock.h"
#include "count/guest.h"
#include "count/page.h"
#include "host/files.h"

static int64_t switches_of(const struct meter *meter)
{
	auto_free char *text = NULL;
	struct rusage usage;
	KEEP_ERRNO;

	if (meter->thread == guest_thread)
		return getrusage(RUSAGE_THREAD, &usage) < 0 ? -errno :
							      usage.ru_nvcsw + usage.ru_nivcsw;

	FORBID_CANCELLATION;

	if (host_read_all(&text, HOST_TASKS, "self/task/%d/status", meter->tid) < 0)
		return -ESRCH;
	return host_key_number(text, "voluntary_ctxt_switches") +
	       host_key_number(text, "nonvoluntary_ctxt_switches");
}

static int read_substitutes(const struct meter *meter, struct reading *snapshot)
{
	for (size_t i = 0; i < meter->slots.len; i++) {
		enum slot_source source = meter->slots.at[i].source;

		if (source == SLOT_GROUP)
			continue;

		int64_t count = source == SLOT_CLOCK ? (int64_t)clock_now_ns() : switches_of(meter);

		if (count < 0)
			return (int)count;
		snapshot[i] = (struct reading){ .raw = (uint64_t)count };
	}
	return 0;
}

static inline int read_group(const struct meter *meter, const struct own_group *own,
			     struct reading *snapshot)
{
	struct reading *readings = snapshot + own->first_slot;

	if (own->pages.len && meter->thread == guest_thread &&
	    page_read_group(own->pages.at, own->pages.len, readings))
		return 0;
	return group_read(&own->group, readings);
}

int meter_read_before(const struct meter *meter, struct reading *snapshot)
{
	int status = meter->has_substitutes ? read_substitutes(meter, snapshot) : 0;

	for (size_t i = 0; status == 0 && i < meter->groups.len; i++)
		status = read_group(meter, &meter->groups.at[i], snapshot);
	return status;
}

int meter_read_after(const struct meter *meter, struct reading *snapshot)
{
	int status = 0;

	for (size_t i = meter->groups.len; status == 0 && i > 0; i--)
		status = read_group(meter, &meter->groups.at[i - 1], snapshot);
	return status == 0 && meter->has_substitutes ? read_substitutes(meter, snapshot) : status;
}

/* A time worked out in user space can be a little ahead of the kernel's next one. */
static struct reading forward_since(struct reading after, struct reading before)
{
	struct reading since = reading_since(after, before);

	if ((int64_t)since.running_ns < 0)
		return (struct reading){ since.raw, since.enabled_ns - since.running_ns, 0 };
	return since;
}

/*
 * Each core type's stretch of time lies within that of the one read before it. So if none was
 * multiplexed they together ran for all of the shortest, and the sum is exact.
 */
static struct reading join_nested(struct reading a, struct reading b)
{
	struct reading joined = reading_add(a, b);

	joined.enabled_ns = min_of(a.enabled_ns, b.enabled_ns);
	return joined;
}

void meter_difference(const struct meter *meter, const struct reading *before,
		      const struct reading *after, struct reading *columns)
{
	for (size_t i = 0; i < meter->slots.len; i++) {
		const struct meter_slot *slot = &meter->slots.at[i];
		struct reading since = forward_since(after[i], before[i]);

		columns[slot->column] =
			slot->joins ? join_nested(columns[slot->column], since) : since;
	}
}
