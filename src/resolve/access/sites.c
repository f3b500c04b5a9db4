#include "resolve/access/sites.h"

#include <fnmatch.h>

#include "base/text.h"
#include "resolve/code.h"

struct code {
	struct routine routine;
	bool is_helper;
	bool is_primitive;
};

/* The locks and atomics of C++ and Rust, which unoptimised code calls, by their mangled names. */
#define WRAPPERS                                                                                   \
	"_Z@(N?(K)St+([0-9])?(__)@(atomic|mutex|lock_guard|unique_lock|scoped_lock|shared_mutex|"  \
	"shared_lock|recursive_mutex|shared_ptr|shared_count|_Sp_counted)|"                        \
	"?(St)L+([0-9])__@(gthread|glibcxx_rwlock)|N4core4sync|"                                   \
	"N3std?(3sys)4sync)*"

static bool is_c_library(const struct module *module)
{
	return text_after(module->name, "libc.so") || text_after(module->name, "libpthread");
}

static bool is_wrapper(const struct function *function)
{
	return function->linkage && fnmatch(WRAPPERS, function->linkage, FNM_EXTMATCH) == 0;
}

/* The C library may be stripped, so its locks are also known by their atomics. */
static bool is_primitive(const struct module *module, const struct function *function,
			 const struct routine *routine)
{
	if (!is_c_library(module))
		return is_wrapper(function);
	vec_for_each(insn, &routine->insns)
		if (insn->op == MEMORY_ATOMIC)
			return true;
	return function->linkage && strstr(function->linkage, "pthread_");
}

static int read_code(struct code *code, const struct module *module,
		     const struct function *function)
{
	struct binary *binary = module->binary;
	int status = code_decode(&code->routine, binary, function,
				 binary_address(binary, function->start));

	code->is_helper = function->linkage && text_after(function->linkage, "__aarch64_");
	code->is_primitive = is_primitive(module, function, &code->routine);
	return status;
}

/* x86 can only be decoded from a known start, so the whole function is. NULL if it cannot be. */
static const struct code *find_code(struct access_sites *sites, const struct module *module,
				    uint64_t place)
{
	struct binary *binary = module ? module->binary : NULL;
	const struct function *function = binary ? binary_function(binary, place) : NULL;
	struct map_entry *entry = function ? map_put(&sites->routines, (uintptr_t)function) : NULL;

	if (!entry)
		return NULL;
	if (!entry->pointer) {
		entry->pointer = arena_alloc(&sites->arena, sizeof(struct code));
		if (!entry->pointer || read_code(entry->pointer, module, function) < 0)
			return NULL;
	}
	return entry->pointer;
}

static const struct insn *find_insn(struct access_sites *sites, const struct module *module,
				    uint64_t place, const struct code **found)
{
	*found = find_code(sites, module, place);
	return *found ? routine_find(&(*found)->routine, binary_address(module->binary, place)) :
			NULL;
}

static struct map_entry *entry_at(struct map *map, const struct module *module, uint64_t place)
{
	return map_put(map, hash_combine((uintptr_t)module, place));
}

struct access_site *access_site_at(struct access_sites *sites, const struct module *module,
				   uint64_t place, bool exact)
{
	struct map_entry *entry = entry_at(&sites->sites, module, place);

	if (!entry || entry->pointer)
		return entry ? entry->pointer : NULL;

	struct access_site *site = entry->pointer = arena_alloc(&sites->arena, sizeof(*site));
	const struct code *code;
	const struct insn *insn = exact ? find_insn(sites, module, place, &code) : NULL;

	if (!site)
		return NULL;
	*site = (struct access_site){ module, place };
	if (insn && insn->op) {
		site->routine = &code->routine;
		site->insn = insn;
		site->op = routine_memory_op(site->routine, insn);
	}
	return site;
}

const struct interruption *interruption_at(struct access_sites *sites, const struct module *module,
					   uint64_t place)
{
	struct map_entry *entry = entry_at(&sites->interruptions, module, place);

	if (!entry || entry->pointer)
		return entry ? entry->pointer : NULL;

	struct interruption *found = entry->pointer = arena_alloc(&sites->arena, sizeof(*found));
	const struct code *code;
	const struct insn *next = find_insn(sites, module, place, &code), *stalled = next;

	if (!found || !next)
		return found;
	*found = (struct interruption){ true,
					code->is_helper,
					code->is_primitive,
					routine_stalled(&code->routine, next, &stalled),
					.loaded = REGISTER_NONE,
					.routine = &code->routine,
					.address = next->address };

	bool known = found->stall != STALL_NO_ACCESS && found->stall != STALL_TARGET;
	const struct insn *last = known ? stalled : routine_previous(&code->routine, next);

	if (known ? last != next : last != NULL)
		found->loaded = recover_loaded_register(&code->routine, last, &found->holder);
	if (!known)
		return found;
	found->data.operand = stalled->operand;
	if (found->stall == STALL_OVERWRITTEN &&
	    recover_address(&code->routine, stalled, next, &found->data))
		found->stall = STALL_FOUND;
	found->site =
		access_site_at(sites, module, place - (next->address - stalled->address), true);
	return found->site ? found : NULL;
}

struct access_site *access_site_of_call(struct access_sites *sites, struct access_site *helper,
					uint64_t place)
{
	const struct code *code;
	struct insn *call = (struct insn *)find_insn(sites, helper->module, place, &code);

	if (!call || call->flow != FLOW_CALL ||
	    call->target != helper->routine->insns.at[0].address)
		return helper;
	/* The helper's base register is one of its arguments. */
	call->op = helper->insn->op;
	call->size = helper->insn->size;
	call->operand = helper->insn->operand;

	struct access_site *site = access_site_at(sites, helper->module, place, true);

	return site && site->insn ? site : helper;
}

/* The call that holds the byte before a return address, at @place. */
static struct access_site *site_of_return(struct access_sites *sites, struct access_site *callee,
					  const struct module *module, uint64_t place)
{
	struct map_entry *entry =
		entry_at(&sites->sites, module, hash_combine((uintptr_t)callee, place));

	if (!entry || entry->pointer)
		return entry ? entry->pointer : callee;

	const struct code *code;
	const struct insn *after = find_insn(sites, module, place + 1, &code);
	struct access_site *site =
		after && after > code->routine.insns.at && after[-1].flow == FLOW_CALL ?
			arena_alloc(&sites->arena, sizeof(*site)) :
			NULL;

	if (site)
		*site = (struct access_site){ module,	      place + 1 - after[-1].length,
					      &code->routine, callee->insn,
					      callee->op,     callee,
					      after - 1 };
	return entry->pointer = site ?: callee;
}

struct access_site *access_site_of_caller(struct access_sites *sites, struct access_site *callee,
					  const struct call_stack *stack, const struct maps *maps,
					  uint64_t *ip)
{
	for (size_t i = 1; i < stack->depth; i++) {
		const struct mapping *mapping = maps_find(maps, stack->at[i] - 1);

		if (!mapping || !mapping->module)
			break;
		if (is_c_library(mapping->module))
			continue;

		uint64_t place = stack->at[i] - 1 - mapping->start + mapping->place;
		const struct code *code = find_code(sites, mapping->module, place);

		if (code && code->is_primitive)
			continue;

		struct access_site *site = site_of_return(sites, callee, mapping->module, place);

		if (site != callee)
			*ip = stack->at[i] - site->call->length;
		return site;
	}
	return callee;
}

void access_sites_free(struct access_sites *sites)
{
	map_for_each(entry, &sites->routines)
		if (entry->pointer)
			routine_free(&((struct code *)entry->pointer)->routine);
	map_free(&sites->routines);
	map_free(&sites->sites);
	map_free(&sites->interruptions);
	arena_free(&sites->arena);
}
