/* --core: places such as S0, S0-C3 and S0-D0-C3-T1. */
#include <ctype.h>

#include "base/error.h"
#include "cli/topdown/arguments.h"
#include "host/machine.h"
#include "host/topology.h"

#define LETTERS "SDCT"
#define ANY (-1)

/* A socket, die, core and thread, in the order of LETTERS. */
struct place {
	long number[sizeof(LETTERS) - 1];
};

static bool parse_place(char *text, struct place *place)
{
	*place = (struct place){ { ANY, ANY, ANY, ANY } };
	for (char *part; (part = strsep(&text, "-"));) {
		const char *letter = *part ? strchr(LETTERS, toupper((unsigned char)*part)) : NULL;
		uint64_t number;

		if (!letter || text_to_u64(part + 1, &number) < 0 || number > IDS_LIMIT)
			return false;
		place->number[letter - LETTERS] = (long)number;
	}
	return true;
}

static struct place place_of(int cpu)
{
	struct cpu_place at = topology_place(cpu);
	auto_vec struct ids siblings = { 0 };
	long thread = 0;

	topology_siblings(cpu, &siblings);
	vec_for_each(sibling, &siblings)
		thread += *sibling < cpu;
	return (struct place){ { at.socket, at.die, at.core, thread } };
}

static bool contains(const struct place *wanted, struct place place)
{
	for (size_t i = 0; i < ARRAY_SIZE(place.number); i++)
		if (wanted->number[i] != ANY && wanted->number[i] != place.number[i])
			return false;
	return true;
}

static int add_place(char *text, const struct ids *online, struct ids *cpus,
		     struct tacho_error *err)
{
	size_t before = cpus->len;
	struct place wanted;
	char typed[64];

	text_copy(typed, sizeof(typed), text);
	if (!parse_place(text, &wanted)) {
		error_describe(err, EINVAL, "'%s' is not a core", typed);
		error_remedy(err, "write S0-C2 for core 2 of socket 0, or S0 for all its cores");
		return -EINVAL;
	}
	vec_for_each(cpu, online)
		if (contains(&wanted, place_of(*cpu)) && vec_push(cpus, *cpu) < 0)
			return error_no_memory(err);
	if (cpus->len > before)
		return 0;
	error_describe(err, ENOENT, "this machine has no online core %s", typed);
	error_remedy(err, "`lscpu -e -y` lists the sockets and cores");
	return -ENOENT;
}

int topdown_parse_cores(const char *text, struct ids *cpus, struct tacho_error *err)
{
	auto_vec struct ids online = { 0 };
	auto_free char *copy = strdup(text);
	int status = copy ? machine_online_cpus(&online, err) : error_no_memory(err);

	for (char *rest = copy, *place; status == 0 && (place = strsep(&rest, ","));)
		status = add_place(place, &online, cpus, err);
	ids_sort(cpus);
	return status;
}
