#include "analysis/counts/meaning.h"

#include "base/macros.h"
#include "base/text.h"
#include "event/event.h"
#include "event/generic.h"

struct known_name {
	const char *name;
	enum meaning meaning;
};

static const struct known_name known_names[] = {
	{ "task-clock", MEANS_CPU_TIME },
	{ "cpu-clock", MEANS_CPU_TIME },
	{ "duration_time", MEANS_DURATION },
	{ "cycles", MEANS_CYCLES },
	{ "cpu_clk_unhalted.thread", MEANS_CYCLES },
	{ "cpu_clk_unhalted.thread_p", MEANS_CYCLES },
	{ "cpu_clk_unhalted.core", MEANS_CYCLES },
	{ "ls_not_halted_cyc", MEANS_CYCLES },
	{ "cpu_cycles", MEANS_CYCLES },
	{ "ref-cycles", MEANS_REF_CYCLES },
	{ "cpu_clk_unhalted.ref_tsc", MEANS_REF_CYCLES },
	{ "instructions", MEANS_INSTRUCTIONS },
	{ "inst_retired.any", MEANS_INSTRUCTIONS },
	{ "inst_retired.any_p", MEANS_INSTRUCTIONS },
	{ "ex_ret_instr", MEANS_INSTRUCTIONS },
	{ "inst_retired", MEANS_INSTRUCTIONS },
	{ "stalled-cycles-frontend", MEANS_FRONTEND_STALLS },
	{ "stall_frontend", MEANS_FRONTEND_STALLS },
	{ "stalled-cycles-backend", MEANS_BACKEND_STALLS },
	{ "stall_backend", MEANS_BACKEND_STALLS },
	{ "branches", MEANS_BRANCHES },
	{ "br_inst_retired.all_branches", MEANS_BRANCHES },
	{ "ex_ret_brn", MEANS_BRANCHES },
	{ "br_retired", MEANS_BRANCHES },
	{ "branch-misses", MEANS_BRANCH_MISSES },
	{ "br_misp_retired.all_branches", MEANS_BRANCH_MISSES },
	{ "ex_ret_brn_misp", MEANS_BRANCH_MISSES },
	{ "br_mis_pred_retired", MEANS_BRANCH_MISSES },
	{ "cache-references", MEANS_CACHE_ACCESSES },
	{ "cache-misses", MEANS_CACHE_MISSES },
	{ "L1-dcache-loads", MEANS_L1D_ACCESSES },
	{ "L1-dcache-load-misses", MEANS_L1D_MISSES },
	{ "L1-icache-loads", MEANS_L1I_ACCESSES },
	{ "L1-icache-load-misses", MEANS_L1I_MISSES },
	{ "l2_rqsts.references", MEANS_L2_ACCESSES },
	{ "l2_rqsts.miss", MEANS_L2_MISSES },
	{ "l2d_cache", MEANS_L2_ACCESSES },
	{ "l2d_cache_refill", MEANS_L2_MISSES },
	{ "LLC-loads", MEANS_LLC_ACCESSES },
	{ "LLC-load-misses", MEANS_LLC_MISSES },
	{ "dTLB-loads", MEANS_DTLB_ACCESSES },
	{ "dTLB-load-misses", MEANS_DTLB_MISSES },
	{ "iTLB-loads", MEANS_ITLB_ACCESSES },
	{ "iTLB-load-misses", MEANS_ITLB_MISSES },
	{ "slots", MEANS_SLOTS },
	{ "topdown.slots", MEANS_SLOTS },
	{ "topdown-retiring", MEANS_RETIRING },
	{ "topdown-bad-spec", MEANS_BAD_SPECULATION },
	{ "topdown-fe-bound", MEANS_FRONTEND_BOUND },
	{ "topdown-be-bound", MEANS_BACKEND_BOUND },
};

static const struct known_name portable_names[] = {
	{ "l1d-misses", MEANS_L1D_MISSES },
	{ "l2-misses", MEANS_L2_MISSES },
	{ "l3-misses", MEANS_LLC_MISSES },
	{ "dtlb-misses", MEANS_DTLB_MISSES },
};

static enum meaning look_up(const struct known_name *names, size_t count, const char *name)
{
	for (size_t i = 0; i < count; i++)
		if (strcasecmp(name, names[i].name) == 0)
			return names[i].meaning;
	return MEANS_NOTHING;
}

/* False if @letters are no modifiers, but a vendor's suffix that changes what is counted. */
static bool take_levels(const char *letters, char levels[4])
{
	if (letters[strspn(letters, EVENT_MODIFIERS ":")])
		return false;
	for (const char *level = "ukh"; *level; level++)
		if (strchr(letters, *level) && !strchr(levels, *level))
			levels[strlen(levels)] = *level;
	return true;
}

static bool names_cores(const char *pmu)
{
	return text_after(pmu, "cpu") || text_after(pmu, "armv") || text_after(pmu, "apple_");
}

struct event_sense meaning_of(const char *event)
{
	struct event_sense sense = { 0 };
	struct generic_event generic;
	char copy[128], *rest = copy;

	text_copy(copy, sizeof(copy), event);

	char *name = strsep(&rest, "/");

	if (rest) {
		if (!names_cores(name))
			return sense;
		if (!text_equal(name, "cpu"))
			text_copy(sense.pmu, sizeof(sense.pmu), name);
		name = strsep(&rest, "/");
	}

	char *letters = name;

	strsep(&letters, ":");
	if (!take_levels(letters ?: "", sense.levels) || !take_levels(rest ?: "", sense.levels))
		return sense;
	/* A hypervisor's share is next to nothing. */
	if (text_after(sense.levels, "uk"))
		sense.levels[0] = '\0';
	sense.meaning = look_up(portable_names, ARRAY_SIZE(portable_names), name);
	sense.portable = sense.meaning != MEANS_NOTHING;
	if (!sense.portable)
		sense.meaning = look_up(known_names, ARRAY_SIZE(known_names),
					generic_event_find(name, &generic) ? generic.name : name);
	return sense;
}
