#include "resolve/stacks.h"

#define SHORTCUT_COUNT (1U << 14)

/* Remembers where one link led, which saves searching the maps and two tables. */
struct stack_shortcut {
	uint64_t address;
	uint64_t meaning; /* all else that decides the frame */
	uint32_t caller;
	uint32_t stack;
	const struct module *module;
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
	if (stacks->all.len == 0 && !vec_extend(&stacks->all, 1))
		return -ENOMEM;
	stacks->shortcuts = calloc(SHORTCUT_COUNT, sizeof(*stacks->shortcuts));
	return stacks->shortcuts ? 0 : -ENOMEM;
}

int64_t stacks_intern(struct stacks *stacks, const struct tasks *tasks, const struct space *user,
		      const struct link *links, size_t count)
{
	uint32_t stack = STACK_NONE;

	if (!stacks->shortcuts && start_table(stacks) < 0)
		return -ENOMEM;
	for (const struct link *link = links + count; link-- > links;) {
		uint64_t meaning = space_of_link(tasks, user, *link)->version * 2 + link->returns;
		uint64_t base = (meaning << 32 | stack) * 0x9e3779b97f4a7c15 >> 32;
		/* Neighbouring addresses get neighbouring shortcuts, which the caches like. */
		struct stack_shortcut *shortcut =
			&stacks->shortcuts[(base + link->address) % SHORTCUT_COUNT];

		if (shortcut->address != link->address || shortcut->meaning != meaning ||
		    shortcut->caller != stack || shortcut->stack == STACK_NONE) {
			int64_t found = find_stack(stacks, stack, locate(tasks, user, *link));

			if (found < 0)
				return found;
			*shortcut = (struct stack_shortcut){ link->address, meaning, stack,
							     (uint32_t)found,
							     stacks_top(stacks, found)->module };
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
