#include "event/probes.h"

#include <linux/hw_breakpoint.h>

#include "base/error.h"
#include "base/nearest.h"
#include "host/tracepoint.h"

static int unknown_tracepoint(struct event_list *list, const char *name, struct tacho_error *err)
{
	auto_vec struct tracepoints all = { 0 };
	struct nearest nearest = { .typed = name };

	tracepoints_find("*", "*", &list->arena, &all, NULL);
	vec_for_each(tracepoint, &all)
		nearest_offer(&nearest, tracepoint->name);
	error_describe(err, ENOENT, "unknown tracepoint '%s'", name);
	nearest_remedy(&nearest, "", "'tacho list tracepoint' shows them all", err);
	return -ENOENT;
}

int encode_tracepoints(struct event_list *list, const char *name, struct events *found,
		       struct tacho_error *err)
{
	auto_vec struct tracepoints matches = { 0 };
	char *event = arena_string(&list->arena, name);

	if (!event)
		return error_no_memory(err);

	const char *system = strsep(&event, ":");
	int status = tracepoints_find(system, event, &list->arena, &matches, err);

	if (status < 0) {
		error_context(err, "cannot look up '%s'", name);
		return status;
	}
	vec_for_each(match, &matches) {
		struct event one = event_of_type(PERF_TYPE_TRACEPOINT, match->id);

		one.name = text_equal(match->name, name) ? NULL : match->name;
		if (vec_push(found, one) < 0)
			return error_no_memory(err);
	}
	return matches.len ? 0 : unknown_tracepoint(list, name, err);
}

static uint32_t breakpoint_type(const char *access)
{
	if (text_equal(access, "r"))
		return HW_BREAKPOINT_R;
	if (text_equal(access, "w"))
		return HW_BREAKPOINT_W;
	if (text_equal(access, "rw") || text_equal(access, "wr"))
		return HW_BREAKPOINT_RW;
	return text_equal(access, "x") ? HW_BREAKPOINT_X : HW_BREAKPOINT_EMPTY;
}

/* x86 wants the size of a long for code, whatever the instruction. */
static uint64_t usual_length(uint32_t type)
{
#if defined(__x86_64__)
	if (type == HW_BREAKPOINT_X)
		return sizeof(long);
#endif
	return HW_BREAKPOINT_LEN_4;
}

int encode_breakpoint(const char *text, struct events *found, struct tacho_error *err)
{
	struct event event = event_of_type(PERF_TYPE_BREAKPOINT, 0);
	char copy[64], *access = copy;

	text_copy(copy, sizeof(copy), text);

	char *length_text = strsep(&access, ":");
	const char *address_text = strsep(&length_text, "/");
	uint32_t type = breakpoint_type(access ?: "rw");
	uint64_t address, length = usual_length(type);

	if (strlen(text) >= sizeof(copy) || text_to_u64(address_text, &address) < 0 || !type ||
	    (length_text && text_to_u64(length_text, &length) < 0) || !length) {
		error_describe(err, EINVAL, "'mem:%s' is not a breakpoint", text);
		error_remedy(err,
			     "write mem:ADDRESS[/LENGTH][:r|w|rw|x], such as mem:0x404028/8:w");
		return -EINVAL;
	}
	event.attr.bp_type = type;
	event.attr.bp_addr = address;
	event.attr.bp_len = length;
	return vec_push(found, event) < 0 ? error_no_memory(err) : 0;
}
