#include "analysis/memory/stored.h"

#include "base/cleanup.h"
#include "stream/format.h"

/* More than any machine has: 2 PiB in blocks of 128 MiB. */
#define BLOCK_LIMIT (1 << 24)

static struct cursor feature(const struct recording *recording, unsigned int bit)
{
	struct span bytes = recording_feature(recording, bit);

	return cursor_over(bytes.bytes, bytes.size, 0);
}

/* A count; then for each node its number, its total and free KiB, and its CPUs. */
static int read_nodes(struct cursor c, struct nodes *nodes)
{
	for (uint32_t left = min_of(cursor_u32(&c), (uint32_t)NODE_LIMIT); left; left--) {
		struct node node = { .number = (int)cursor_u32(&c) };

		node.total_bytes = cursor_u64(&c) << 10;
		node.free_bytes = cursor_u64(&c) << 10;

		struct cursor text = cursor_slice(&c, cursor_u32(&c));

		node.cpus = (char *)cursor_string(&text);
		if (text.failure)
			break;
		if (nodes_add(nodes, &node) == -ENOMEM)
			return -ENOMEM;
	}
	return 0;
}

static int read_node_blocks(struct cursor *c, struct nodes *nodes)
{
	uint64_t node = cursor_u64(c);

	cursor_u64(c);

	uint64_t bits = cursor_u64(c);

	for (uint64_t first = 0; first < bits && !c->failure; first += 64) {
		for (uint64_t word = cursor_u64(c); word; word &= word - 1) {
			if (node >= NODE_LIMIT || nodes->by_block.len >= BLOCK_LIMIT)
				break;

			struct map_entry *block =
				map_put(&nodes->by_block, first + (uint64_t)__builtin_ctzll(word));

			if (!block)
				return -ENOMEM;
			block->number = node;
		}
	}
	return 0;
}

/* A version, the size of a block and a count; then for each node a bitmap of its blocks. */
static int read_blocks(struct cursor c, struct nodes *nodes)
{
	uint64_t version = cursor_u64(&c), block_size = cursor_u64(&c);
	int status = 0;

	if (version != 1)
		return 0;
	for (uint64_t left = cursor_u64(&c); status == 0 && left && !c.failure; left--)
		status = read_node_blocks(&c, nodes);
	nodes->block_size = nodes->by_block.len ? block_size : 0;
	return status;
}

/* A version and a count; then each cache, starting with its level and the size of its lines. */
static uint32_t read_line_size(struct cursor c)
{
	cursor_take(&c, 3 * sizeof(uint32_t));
	return cursor_u32(&c);
}

/* tacho's own: the sizes of a line and a page; then address, time, pid and node to the end. */
static int read_placement(struct cursor c, struct nodes *nodes, struct placement *placement)
{
	nodes->line_size = cursor_u32(&c) ?: nodes->line_size;
	placement->page_size = cursor_u32(&c);
	while (cursor_left(&c)) {
		struct placed_page page = { .address = cursor_u64(&c) };

		page.since = cursor_u64(&c);
		page.pid = (int32_t)cursor_u32(&c);
		page.node = (int32_t)cursor_u32(&c);
		if (!c.failure && nodes_find(nodes, page.node) &&
		    placement_add(placement, page) < 0)
			return -ENOMEM;
	}
	return 0;
}

int stored_read(const struct recording *recording, struct nodes *nodes, struct placement *placement)
{
	nodes->line_size = read_line_size(feature(recording, FEATURE_CACHE));
	if (read_nodes(feature(recording, FEATURE_NUMA_TOPOLOGY), nodes) < 0 ||
	    read_blocks(feature(recording, FEATURE_MEM_TOPOLOGY), nodes) < 0)
		return -ENOMEM;
	return read_placement(feature(recording, FEATURE_PLACEMENT), nodes, placement);
}

static int store(struct recording *recording, unsigned int bit, const struct encoder *out)
{
	return out->failed ? -ENOMEM :
			     recording_set_feature(recording, bit, out->bytes.at, out->bytes.len);
}

int stored_write(struct recording *recording, const struct nodes *nodes,
		 const struct placement *placement)
{
	auto_call(encoder_free) struct encoder topology = { 0 };
	auto_call(encoder_free) struct encoder pages = { 0 };

	encode_u32(&topology, (uint32_t)nodes->all.len);
	vec_for_each(node, &nodes->all) {
		encode_u32(&topology, (uint32_t)node->number);
		encode_u64(&topology, node->total_bytes >> 10);
		encode_u64(&topology, node->free_bytes >> 10);
		encode_u32(&topology, (uint32_t)encoded_text_size(node->cpus));
		encode_text(&topology, node->cpus);
	}
	encode_u32(&pages, nodes->line_size);
	encode_u32(&pages, (uint32_t)placement->page_size);
	vec_for_each(page, &placement->pages) {
		encode_u64(&pages, page->address);
		encode_u64(&pages, page->since);
		encode_u32(&pages, (uint32_t)page->pid);
		encode_u32(&pages, (uint32_t)page->node);
	}
	return store(recording, FEATURE_NUMA_TOPOLOGY, &topology) ?:
		       store(recording, FEATURE_PLACEMENT, &pages);
}
