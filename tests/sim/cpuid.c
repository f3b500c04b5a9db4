/* The CPUID instruction. */
#include <stdio.h>

#include "model.h"

enum {
	EAX,
	EBX,
	ECX,
	EDX
};

/* Fills @count registers with the characters of @text from @start on. */
static void spell(uint32_t *registers, size_t count, const char *text, size_t start)
{
	if (start < strlen(text))
		memcpy(registers, text + start, strnlen(text + start, count * sizeof(*registers)));
}

bool cpuid_read(const struct sim_machine *machine, uint32_t leaf, uint32_t registers[4])
{
	struct json_object *cpuid = description_find(machine->facts, "cpuid");
	const char *vendor = description_text(cpuid, "vendor");
	const char *hypervisor = description_text(cpuid, "hypervisor");

	if (!cpuid)
		return false;
	for (int i = EAX; i <= EDX; i++) {
		char path[32];

		snprintf(path, sizeof(path), "leaves/0x%x/%d", leaf, i);
		registers[i] = (uint32_t)description_number(cpuid, path);
	}
	if (leaf == 0) {
		spell(&registers[EBX], 1, vendor, 0);
		spell(&registers[EDX], 1, vendor, 4);
		spell(&registers[ECX], 1, vendor, 8);
	} else if (leaf == 1 && *hypervisor) {
		registers[ECX] |= 1U << 31;
	} else if (leaf == 0xa) {
		vec_for_each(pmu, &machine->pmus)
			if (pmu->type == PERF_TYPE_RAW && has_driver(pmu, "intel"))
				registers[EAX] |= (uint32_t)__builtin_popcountll(pmu->counters)
						  << 8;
	} else if (leaf == 0x40000000) {
		spell(&registers[EBX], 3, hypervisor, 0);
	} else if (leaf >= 0x80000002 && leaf <= 0x80000004) {
		spell(registers, 4, description_text(cpuid, "brand"),
		      (size_t)(leaf - 0x80000002) * 16);
	}
	return true;
}
