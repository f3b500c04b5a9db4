/* What this machine is. For what its settings allow, see access.h. */
#pragma once

#include <tacho.h>

#include "base/text.h"
#include "result/result.h"

/* Each text is empty if the machine does not say. */
struct cpu_identity {
	const char *arch; /* "x86_64" or "aarch64" */
	char id[48];	  /* as the vendors' tables spell it: "GenuineIntel-6-55-4", or the MIDR */
	char name[64];
};

struct cpu_identity machine_cpu(void);

/* The hypervisor or cloud that this machine is a guest of, or NULL if there is no sign of one. */
const char *machine_hypervisor(void);

/* By its release. Distributions backport, so ask this only to explain what a trial has shown. */
bool machine_kernel_since(int major, int minor);

/* Adds the online CPUs to @cpus. 0 or a negative errno. */
int machine_online_cpus(struct ids *cpus, struct tacho_error *err);

/* Fills the result's "machine": arch, cpu_id, cpu_name, cpus, hypervisor and kernel. */
void machine_describe(struct result *result);

/* Call it once the kernel is known to have no core PMU: says why, and the remedy. Gives -ENOENT. */
int machine_explain_no_pmu(struct tacho_error *err);

/* The same for a VM's event that opens and runs, but stays at 0. Gives -ENODATA. */
int machine_explain_silence(struct tacho_error *err);
