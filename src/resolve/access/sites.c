#include "resolve/access/sites.h"

#include <elf.h>

#include "base/text.h"

struct code {
	struct routine routine;
	enum isa isa;
	bool is_helper;
};

static int read_code(struct code *code, struct binary *binary, const struct function *function)
{
	unsigned int machine = binary_machine(binary, function->start);

	if ((machine != EM_X86_64 && machine != EM_AARCH64) || !function->size ||
	    function->size > ROUTINE_SIZE_LIMIT)
		return 0;

	auto_free uint8_t *bytes = malloc(function->size);

	if (!bytes)
		return -ENOMEM;
	code->isa = machine == EM_X86_64 ? ISA_X86_64 : ISA_ARM64;
	code->is_helper = function->linkage && text_after(function->linkage, "__aarch64_");
	return routine_decode(&code->routine, code->isa, bytes,
			      binary_read_code(binary, function->start, bytes, function->size),
			      binary_address(binary, function->start));
}

/* x86 can only be decoded from a known start, so the whole function is. NULL if it cannot be. */
static const struct insn *find_insn(struct access_sites *sites, const struct module *module,
				    uint64_t place, const struct code **found)
{
	struct binary *binary = module ? module->binary : NULL;
	const struct function *function = binary ? binary_function(binary, place) : NULL;
	struct map_entry *entry = function ? map_put(&sites->routines, (uintptr_t)function) : NULL;

	if (!entry)
		return NULL;
	if (!entry->pointer) {
		entry->pointer = arena_alloc(&sites->arena, sizeof(struct code));
		if (!entry->pointer || read_code(entry->pointer, binary, function) < 0)
			return NULL;
	}
	*found = entry->pointer;
	return routine_find(&(*found)->routine, binary_address(binary, place));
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
	const struct insn *stalled, *next = find_insn(sites, module, place, &code);

	if (!found || !next)
		return found;
	*found = (struct interruption){ true, code->is_helper, code->isa,
					routine_stalled(&code->routine, next, &stalled),
					.address = next->address };
	if (found->stall == STALL_NO_ACCESS || found->stall == STALL_TARGET)
		return found;
	found->operand = stalled->operand;
	if (found->stall == STALL_OVERWRITTEN &&
	    routine_constant_operand(&code->routine, stalled, &found->operand))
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
