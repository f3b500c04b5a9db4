#include "resolve/stacks.h"

#define SHORTCUT_PAIRS (1U << 13)

/* Remembers where one link led, which saves searching the maps and two tables. */
struct shortcut {
	uint64_t address;
	uint64_t meaning; /* all else that decides the frame; 0 if it is unused */
	uint32_t caller;
	uint32_t stack;
	const struct module *module;
};

/* They share a cache line. The newer is first. */
struct shortcut_pair {
	struct shortcut at[2];
};

static const struct space *space_of_link(const struct tasks *tasks, const struct space *user,
					 struct link link)
{
	static const struct space nothing;

	if (link.domain == DOMAIN_USER)
		return user;
	return link.domain == DOMAIN_KERNEL ? &tasks->kernel : &nothing;
}

static struct frame locate(const struct tasks *tasks, const struct space *user, struct link link)
{
	uint64_t address = link.address - link.returns;
	const struct mapping *mapping = maps_find(&space_of_link(tasks, user, link)->maps, address);

	if (!mapping || !mapping->module)
		return (struct frame){ NULL, address };
	return (struct frame){ mapping->module, address - mapping->start + mapping->place };
}

static int64_t find_stack(struct stacks *stacks, uint32_t caller, struct frame frame)
{
	int64_t id = intern_bytes(&stacks->frames, &frame, sizeof(frame));
	struct map_entry *entry =
		id < 0 ? NULL : map_put(&stacks->by_parts, (uint64_t)caller << 32 | (uint64_t)id);

	if (entry && entry->number == STACK_NONE) {
		if (stacks->all.len == UINT32_MAX ||
		    vec_push(&stacks->all, (struct stack){ caller, (uint32_t)id }) < 0)
			return -ENOMEM;
		entry->number = stacks->all.len - 1;
	}
	return entry ? (int64_t)entry->number : -ENOMEM;
}

static int start_table(struct stacks *stacks)
{
	size_t size = SHORTCUT_PAIRS * sizeof(*stacks->shortcuts);

	if (stacks->all.len == 0 && !vec_extend(&stacks->all, 1))
		return -ENOMEM;
	stacks->shortcuts = aligned_alloc(sizeof(*stacks->shortcuts), size);
	if (!stacks->shortcuts)
		return -ENOMEM;
	memset(stacks->shortcuts, 0, size);
	return 0;
}

static bool leads_on(const struct shortcut *shortcut, uint64_t address, uint64_t meaning,
		     uint32_t caller)
{
	return !((shortcut->address ^ address) | (shortcut->meaning ^ meaning) |
		 (shortcut->caller ^ caller));
}

int64_t stacks_intern(struct stacks *stacks, const struct tasks *tasks, const struct space *user,
		      const struct link *links, size_t count)
{
	uint32_t stack = STACK_NONE;

	if (!stacks->shortcuts && start_table(stacks) < 0)
		return -ENOMEM;
	for (const struct link *link = links + count; link-- > links;) {
		uint64_t meaning =
			space_of_link(tasks, user, *link)->version * 2 + link->returns + 1;
		uint64_t base = (meaning << 32 | stack) * 0x9e3779b97f4a7c15 >> 32;
		/* Neighbouring addresses get neighbouring shortcuts, which the caches like. */
		struct shortcut *pair =
			stacks->shortcuts[(base + link->address / 2) % SHORTCUT_PAIRS].at;
		/* Chosen without a branch, which could not be predicted. */
		struct shortcut *shortcut =
			pair + leads_on(pair + 1, link->address, meaning, stack);

		if (!leads_on(shortcut, link->address, meaning, stack)) {
			struct frame frame = locate(tasks, user, *link);
			int64_t found = find_stack(stacks, stack, frame);

			if (found < 0)
				return found;
			pair[1] = pair[0];
			pair[0] = (struct shortcut){ link->address, meaning, stack, (uint32_t)found,
						     frame.module };
		}
		stack = shortcut->stack;
		stacks->latest = shortcut->module;
	}
	return stack;
}

void stacks_free(struct stacks *stacks)
{
	intern_free(&stacks->frames);
	vec_free(&stacks->all);
	map_free(&stacks->by_parts);
	free(stacks->shortcuts);
	*stacks = (struct stacks){ 0 };
}
