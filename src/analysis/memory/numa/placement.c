#include "analysis/memory/numa/placement.h"

#include "base/cleanup.h"

static uint64_t key_of(const struct placement *placement, int32_t pid, uint64_t address)
{
	return hash_combine((uint32_t)pid, address & ~(placement->page_size - 1));
}

int placement_add(struct placement *placement, struct placed_page page)
{
	struct map_entry *entry =
		map_put(&placement->latest, key_of(placement, page.pid, page.address));

	if (!entry)
		return -ENOMEM;
	page.earlier = entry->number;
	if (page.earlier && placement->pages.at[page.earlier - 1].node == page.node)
		return 0;
	if (vec_push(&placement->pages, page) < 0)
		return -ENOMEM;
	entry->number = placement->pages.len;
	return 0;
}

int placement_ask(struct placement *placement, int32_t pid, const uint64_t *pages, size_t count,
		  uint64_t since)
{
	auto_free int *nodes = calloc(count, sizeof(*nodes));
	int status = nodes ? nodes_of_pages(pid, count, pages, nodes) : -ENOMEM;

	if (status == -ENOMEM)
		return status;
	/* The other failures are those of a process that has ended. */
	if (status == -EPERM || status == -EACCES || status == -ENOSYS)
		placement->refusal = status;
	for (size_t i = 0; status == 0 && i < count; i++)
		if (nodes[i] >= 0 &&
		    placement_add(placement,
				  (struct placed_page){ pages[i], since, pid, nodes[i] }) < 0)
			return -ENOMEM;
	return 0;
}

int placement_find(const struct placement *placement, int32_t pid, uint64_t address, uint64_t time)
{
	const struct map_entry *entry =
		map_find(&placement->latest, key_of(placement, pid, address));

	if (!entry || !entry->number)
		return NODE_UNKNOWN;

	const struct placed_page *page = &placement->pages.at[entry->number - 1];

	while (page->earlier && page->since > time)
		page = &placement->pages.at[page->earlier - 1];
	return page->node;
}

void placement_free(struct placement *placement)
{
	vec_free(&placement->pages);
	map_free(&placement->latest);
}
