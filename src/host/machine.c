#include "host/machine.h"

#include <inttypes.h>

#include "base/error.h"
#include "host/files.h"
#include "host/kernel.h"

enum {
	EAX,
	EBX,
	ECX,
	EDX
};

#define CPUID_VENDOR 0
#define CPUID_SIGNATURE 1
#define CPUID_HYPERVISOR 0x40000000
#define CPUID_BRAND 0x80000002
#define CPUID_IS_GUEST (1U << 31)

/* The MIDR's implementer and part number, without the revision. */
#define MIDR_CORE 0xff00fff0

static const struct {
	uint32_t core;
	const char *name;
} arm_cores[] = {
	{ 0x4100d030, "Arm Cortex-A53" },  { 0x4100d050, "Arm Cortex-A55" },
	{ 0x4100d080, "Arm Cortex-A72" },  { 0x4100d0b0, "Arm Cortex-A76" },
	{ 0x4100d0c0, "Arm Neoverse N1" }, { 0x4100d400, "Arm Neoverse V1" },
	{ 0x4100d490, "Arm Neoverse N2" }, { 0x4100d4f0, "Arm Neoverse V2" },
	{ 0x4100d840, "Arm Neoverse V3" }, { 0x4100d8e0, "Arm Neoverse N3" },
	{ 0x46000010, "Fujitsu A64FX" },   { 0x4800d010, "HiSilicon TSV110" },
	{ 0xc000ac30, "AmpereOne" },	   { 0x6d00d490, "Azure Cobalt 100" },
};

struct hypervisor {
	const char *name;
	const char *signature; /* how its CPUID leaf starts */
	const char *platform;  /* part of the name that the firmware gives the machine */
	const char *remedy;    /* how to give a guest the PMU */
};

#define ASK_THE_HOST "ask whoever runs the host to expose the PMU, or measure on bare metal"
#define KVM_REMEDY "use `qemu -accel kvm -cpu host,pmu=on`, or rent a type with a PMU"

/* Clouds come first: they also carry the signature of the hypervisor that they are built on. */
static const struct hypervisor hypervisors[] = {
	{ "Amazon EC2", NULL, "Amazon EC2",
	  "choose an instance type that exposes the PMU: a .metal one, or a size that fills a "
	  "whole socket" },
	{ "Google Compute Engine", NULL, "Google Compute Engine",
	  "create the VM, on a machine series that supports it, with `gcloud compute instances "
	  "create --performance-monitoring-unit=standard`" },
	{ "KVM", "KVMKVMKVM", "KVM Virtual Machine", KVM_REMEDY },
	{ "QEMU", "TCGTCGTCG", "QEMU", KVM_REMEDY },
	{ "QEMU", NULL, "linux,dummy-virt", KVM_REMEDY },
	{ "Hyper-V", "Microsoft Hv", "Microsoft Corporation Virtual Machine",
	  "with the VM off, run `Set-VMProcessor NAME -Perfmon @(\"pmu\")` on the host; for WSL 2, "
	  "set hardwarePerformanceCounters=true in .wslconfig" },
	{ "VMware", "VMwareVMware", "VMware",
	  "with the VM off, set vpmc.enable = \"TRUE\" in its .vmx file" },
	{ "Xen", "XenVMMXenVMM", "Xen HVM", "boot the Xen hypervisor with vpmu=on" },
	{ "VirtualBox", "VBoxVBoxVBox", "VirtualBox", ASK_THE_HOST },
	{ "Apple Virtualization", NULL, "Apple Virtualization", ASK_THE_HOST },
};

static const struct hypervisor unknown_hypervisor = { "unknown hypervisor",
						      .remedy = ASK_THE_HOST };

static void read_x86_name(char *name, size_t size)
{
	uint32_t words[13] = { 0 };
	char *text = (char *)words;

	for (size_t i = 0; i < 3; i++)
		kernel_cpuid(CPUID_BRAND + (uint32_t)i, 0, &words[4 * i]);
	/* Intel pads the name on the left, and AMD on the right. */
	for (size_t end = strlen(text); end && text[end - 1] == ' '; end--)
		text[end - 1] = '\0';
	text_copy(name, size, text + strspn(text, " "));
}

static bool identify_x86(struct cpu_identity *cpu)
{
	uint32_t leaf[4];

	if (!kernel_cpuid(CPUID_VENDOR, 0, leaf))
		return false;

	const uint32_t vendor[4] = { leaf[EBX], leaf[EDX], leaf[ECX] };

	kernel_cpuid(CPUID_SIGNATURE, 0, leaf);

	unsigned int family = leaf[EAX] >> 8 & 0xf;
	unsigned int model = leaf[EAX] >> 4 & 0xf;

	if (family == 0xf)
		family += leaf[EAX] >> 20 & 0xff;
	if (family >= 6)
		model |= (leaf[EAX] >> 16 & 0xf) << 4;
	cpu->arch = "x86_64";
	snprintf(cpu->id, sizeof(cpu->id), "%.12s-%u-%X-%X", (const char *)vendor, family, model,
		 leaf[EAX] & 0xf);
	read_x86_name(cpu->name, sizeof(cpu->name));
	return true;
}

static void identify_arm(struct cpu_identity *cpu)
{
	int64_t first = 0, midr;

	cpu->arch = "aarch64";
	host_read_number(&first, HOST_SYS, "devices/system/cpu/online");
	if (host_read_number(&midr, HOST_SYS,
			     "devices/system/cpu/cpu%d/regs/identification/midr_el1",
			     (int)first) < 0)
		return;
	snprintf(cpu->id, sizeof(cpu->id), "0x%016" PRIx64, (uint64_t)midr);
	for (size_t i = 0; i < ARRAY_SIZE(arm_cores); i++)
		if ((midr & MIDR_CORE) == arm_cores[i].core)
			text_copy(cpu->name, sizeof(cpu->name), arm_cores[i].name);
}

struct cpu_identity machine_cpu(void)
{
	struct cpu_identity cpu = { 0 };

	if (!identify_x86(&cpu))
		identify_arm(&cpu);
	return cpu;
}

static void read_platform(char *platform, size_t size)
{
	char vendor[64], product[64];

	host_read(vendor, sizeof(vendor), HOST_SYS, "class/dmi/id/sys_vendor");
	if (host_read(product, sizeof(product), HOST_SYS, "class/dmi/id/product_name") < 0)
		host_read(product, sizeof(product), HOST_SYS,
			  "firmware/devicetree/base/compatible");
	snprintf(platform, size, "%s %s", vendor, product);
}

static const struct hypervisor *find_hypervisor(void)
{
	uint32_t leaf[5] = { 0 };
	const char *signature = (const char *)&leaf[EBX];
	bool has_cpuid = kernel_cpuid(CPUID_SIGNATURE, 0, leaf);
	char platform[128];

	if (has_cpuid && !(leaf[ECX] & CPUID_IS_GUEST))
		return NULL;
	kernel_cpuid(CPUID_HYPERVISOR, 0, leaf);
	read_platform(platform, sizeof(platform));
	/* A cloud's bare-metal machines have the same vendor as its guests. */
	if (strstr(platform, ".metal"))
		return NULL;
	for (size_t i = 0; i < ARRAY_SIZE(hypervisors); i++) {
		const struct hypervisor *known = &hypervisors[i];

		if (strstr(platform, known->platform) ||
		    (known->signature && text_after(signature, known->signature)))
			return known;
	}
	return has_cpuid ? &unknown_hypervisor : NULL;
}

const char *machine_hypervisor(void)
{
	const struct hypervisor *hypervisor = find_hypervisor();

	return hypervisor ? hypervisor->name : NULL;
}

bool machine_kernel_since(int major, int minor)
{
	char release[128], wanted[32];

	snprintf(wanted, sizeof(wanted), "%d.%d", major, minor);
	host_read(release, sizeof(release), HOST_PROC, "sys/kernel/osrelease");
	return strverscmp(release, wanted) >= 0;
}

int machine_online_cpus(struct ids *cpus, struct tacho_error *err)
{
	int status = host_read_ids(cpus, HOST_SYS, "devices/system/cpu/online");

	if (status == 0)
		return 0;
	status = error_system(err, -status, "cannot read which CPUs are online from sysfs");
	error_remedy(err, "sudo mount -t sysfs sysfs /sys");
	return status;
}

static const char *unless_empty(const char *text)
{
	return *text ? text : NULL;
}

void machine_describe(struct result *result)
{
	struct row *row = row_child(result_top(result), "machine");
	struct cpu_identity cpu = machine_cpu();
	auto_vec struct ids cpus = { 0 };
	char release[128];

	row_set_text(row, "arch", cpu.arch);
	row_set_text(row, "cpu_id", unless_empty(cpu.id));
	row_set_text(row, "cpu_name", unless_empty(cpu.name));
	if (machine_online_cpus(&cpus, NULL) == 0)
		row_set_count(row, "cpus", cpus.len);
	else
		row_set_null(row, "cpus");
	row_set_text(row, "hypervisor", machine_hypervisor());
	host_read(release, sizeof(release), HOST_PROC, "sys/kernel/osrelease");
	row_set_text(row, "kernel", unless_empty(release));
}

int machine_explain_no_pmu(struct tacho_error *err)
{
	const struct hypervisor *hypervisor = find_hypervisor();

	if (hypervisor) {
		error_describe(err, ENOENT, "this VM (%s) exposes no PMU", hypervisor->name);
		error_remedy(err, "%s", hypervisor->remedy);
	} else {
		error_describe(err, ENOENT, "the kernel found no PMU on this machine");
		error_remedy(err,
			     "`sudo dmesg | grep -iE 'pmu|perf'` says why: a CPU newer than the "
			     "kernel needs a newer kernel, and the firmware may hold the "
			     "counters");
	}
	return -ENOENT;
}

int machine_explain_silence(struct tacho_error *err)
{
	const struct hypervisor *hypervisor = find_hypervisor() ?: &unknown_hypervisor;

	error_describe(err, ENODATA, "this VM (%s) lets such events open, but they count nothing",
		       hypervisor->name);
	error_remedy(err, "use a type of VM that exposes the whole PMU, or measure on bare metal");
	return -ENODATA;
}
