#include "resolve/chain.h"

static enum domain domain_of_marker(uint64_t marker)
{
	if (marker == PERF_CONTEXT_KERNEL)
		return DOMAIN_KERNEL;
	return marker == PERF_CONTEXT_USER ? DOMAIN_USER : DOMAIN_OTHER;
}

/* The chain starts with the sample's own address, or with where a precise one was interrupted. */
static void add_call_chain(struct chain *chain, struct cursor c, const struct perf_event_attr *attr)
{
	struct link start = chain->at[0];
	struct link link = { .domain = start.domain };

	cursor_u64(&c);
	for (bool first = true; (link.address = cursor_u64(&c));) {
		if (link.address >= PERF_CONTEXT_MAX) {
			link = (struct link){ .domain = domain_of_marker(link.address) };
			continue;
		}
		if (first && !start.address)
			chain->at[0] = link;
		else if (!first || (link.address != start.address &&
				    !(attr->precise_ip && link.domain == start.domain)))
			chain->at[chain->len++] = link;
		link.returns = true;
		first = false;
	}
}

/* The branches replace the user's callers. Each comes from a call instruction. */
static void add_call_branches(struct chain *chain, struct cursor c)
{
	while (chain->at[chain->len - 1].domain == DOMAIN_USER && chain->at[chain->len - 1].returns)
		chain->len--;
	while (cursor_left(&c)) {
		struct cursor entry = cursor_slice(&c, sizeof(struct perf_branch_entry));

		chain->at[chain->len++] = (struct link){ cursor_u64(&entry), DOMAIN_USER };
	}
}

int chain_read(struct chain *chain, const struct record *record, const struct perf_event_attr *attr)
{
	const struct record_sample *sample = &record->sample;
	size_t most = 1 + (sample->call_chain.size + sample->branches.size) / sizeof(uint64_t);

	if (most > chain->cap && vec_reserve(chain, most) < 0)
		return -ENOMEM;
	chain->at[0] = chain_start(record);
	chain->len = 1;
	if (sample->call_chain.size)
		add_call_chain(chain,
			       cursor_over(sample->call_chain.bytes, sample->call_chain.size, 0),
			       attr);
	if (sample->branches.size && attr->branch_sample_type & PERF_SAMPLE_BRANCH_CALL_STACK)
		add_call_branches(chain, record_branches(record, attr));
	return 0;
}
