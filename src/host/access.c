#include "host/access.h"

#include <linux/capability.h>
#include <linux/seccomp.h>
#include <sys/stat.h>

#include "base/cleanup.h"
#include "base/error.h"
#include "host/files.h"

struct container {
	const char *name;
	const char *marker; /* a file that it puts in each container */
	const char *remedy; /* how to grant the capability whose name follows */
};

static const struct container containers[] = {
	{ "Kubernetes", "var/run/secrets/kubernetes.io",
	  "in the pod's securityContext.capabilities.add, list" },
	{ "Podman", "run/.containerenv", "start the container as root, with podman run --cap-add" },
	{ "Docker", ".dockerenv", "start the container with docker run --cap-add" },
};

int access_setting(const char *name)
{
	int64_t value = SETTING_ABSENT;

	host_read_number(&value, HOST_PROC, "sys/kernel/%s", name);
	return (int)value;
}

/* This process's standing is read under HOST_PROC because it is part of the machine's rules. */
static uint64_t own_status(const char *key, int base)
{
	auto_free char *status = NULL;

	if (host_read_all(&status, HOST_PROC, "self/status") < 0)
		return 0;
	return strtoull(host_find_key(status, key) ?: "0", NULL, base);
}

static bool in_user_namespace(void)
{
	char map[128];

	/* Only the first namespace maps all 2^32 - 1 ids. */
	return host_read(map, sizeof(map), HOST_PROC, "self/uid_map") >= 0 &&
	       !strstr(map, " 4294967295");
}

bool access_capable(int capability)
{
	return (own_status("CapEff", 16) >> capability & 1) && !in_user_namespace();
}

bool access_filtered(void)
{
	return own_status("Seccomp", 10) == SECCOMP_MODE_FILTER;
}

static const struct container *find_container(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(containers); i++) {
		auto_close int marker = host_open(HOST_PROC, "self/root/%s", containers[i].marker);

		if (marker >= 0)
			return &containers[i];
	}
	return NULL;
}

/* In a container sudo grants no more than the container has. */
static void remedy_privilege(const char *capability, struct tacho_error *err)
{
	const struct container *container = find_container();

	if (container && geteuid() == 0)
		error_remedy(err, "%s %s", container->remedy, capability);
	else
		error_remedy(err, "run tacho with sudo");
}

void access_remedy_setting(const char *name, int value, struct tacho_error *err)
{
	error_remedy(err, "sudo sysctl kernel.%s=%d%s", name, value,
		     find_container() ? " (on the container's host)" : "");
}

/* Describes what sets @pid apart from this user's ordinary processes, if anything does. */
static bool explain_other_owner(pid_t pid, int code, struct tacho_error *err)
{
	auto_close int fd = host_open(HOST_TASKS, "%d/status", pid);
	auto_free char *status = NULL;
	struct stat file;

	if (fd < 0 || fstat(fd, &file) < 0 ||
	    host_read_all(&status, HOST_TASKS, "%d/status", pid) < 0)
		return false;

	int64_t owner = host_key_number(status, "Uid");

	/* The kernel gives root the files of a process that is not dumpable. */
	if (owner != getuid())
		error_describe(err, code, "process %d belongs to another user (uid %lld)", pid,
			       (long long)owner);
	else if (file.st_uid != getuid())
		error_describe(err, code, "process %d is set-id, or has asked not to be inspected",
			       pid);
	else
		return false;
	remedy_privilege("SYS_PTRACE", err);
	return true;
}

static int explain_seccomp(int code, struct tacho_error *err)
{
	const struct container *container = find_container();

	if (container) {
		error_describe(err, code, "this %s container's seccomp filter blocks perf events",
			       container->name);
		error_remedy(err, "%s PERFMON", container->remedy);
	} else {
		error_describe(err, code, "a seccomp filter blocks perf events");
		error_remedy(err, "run tacho outside the sandbox, or allow perf_event_open in its "
				  "filter (systemd: SystemCallFilter=perf_event_open)");
	}
	return -code;
}

static const char *level_subject(enum access_level level)
{
	switch (level) {
	case ACCESS_RAW_TRACE:
		return "reading tracepoints";
	case ACCESS_SYSTEM:
		return "measuring whole CPUs";
	case ACCESS_KERNEL:
		return "measuring the kernel";
	default:
		return "using perf events";
	}
}

static bool paranoid_forbids(int paranoid, enum access_level level)
{
	if (paranoid <= (int)level || access_capable(CAP_SYS_ADMIN))
		return false;
	/* The levels that Debian and Ubuntu add make no exception for CAP_PERFMON. */
	return paranoid > ACCESS_USER || !access_capable(CAP_PERFMON);
}

int access_explain_perf(int code, enum access_level level, pid_t pid, struct tacho_error *err)
{
	int paranoid = access_setting("perf_event_paranoid");
	/* The paranoid level answers EACCES, except about tracepoints; filters answer otherwise. */
	bool by_level = code == EACCES || (code == EPERM && level == ACCESS_RAW_TRACE);

	if (by_level && paranoid_forbids(paranoid, level)) {
		int needed = access_capable(CAP_PERFMON) ? ACCESS_USER : level;

		error_describe(err, code, "perf_event_paranoid is %d, and %s needs %d or less",
			       paranoid, level_subject(level), needed);
		access_remedy_setting("perf_event_paranoid", needed, err);
		return -code;
	}
	if (code == EACCES && pid > 0 && explain_other_owner(pid, code, err))
		return -code;
	if (code != EACCES && paranoid != SETTING_ABSENT && access_filtered())
		return explain_seccomp(code, err);
	if (code == ENOSYS || paranoid == SETTING_ABSENT) {
		error_describe(err, code, "this kernel has no perf events");
		error_remedy(err,
			     "boot a kernel built with CONFIG_PERF_EVENTS=y; sandboxes such as "
			     "gVisor, and qemu-user, have none");
	} else if (!access_capable(CAP_SYS_ADMIN)) {
		error_describe(err, code, "the kernel keeps this event for privileged users");
		remedy_privilege("SYS_ADMIN", err);
	} else {
		error_describe(err, code, "a security module or kernel lockdown denies this event");
		error_remedy(err, "`sudo dmesg | grep -iE 'denied|lockdown'` names the rule");
	}
	return -code;
}

int access_explain_ptrace(pid_t pid, struct tacho_error *err)
{
	int scope = access_setting("yama/ptrace_scope");
	bool capable = access_capable(CAP_SYS_PTRACE);

	if (scope >= YAMA_NOBODY) {
		error_describe(
			err, EPERM,
			"Yama's ptrace_scope is %d, which lets nobody inspect another process",
			scope);
		error_remedy(err,
			     "set kernel.yama.ptrace_scope=1 in /etc/sysctl.d and reboot: this "
			     "level cannot be lowered while the system runs");
	} else if (!capable && explain_other_owner(pid, EPERM, err)) {
		return -EPERM;
	} else if (!capable && scope >= YAMA_DESCENDANTS) {
		error_describe(err, EPERM, "Yama's ptrace_scope is %d, which lets %s", scope,
			       scope == YAMA_ADMIN_ONLY ?
				       "only root inspect another process" :
				       "tacho inspect only the processes that it starts");
		access_remedy_setting("yama.ptrace_scope", 0, err);
	} else {
		error_describe(err, EPERM,
			       "process %d has privileges that tacho lacks, or a security module "
			       "protects it",
			       pid);
		if (capable)
			error_remedy(err, "`sudo dmesg | grep -i denied` names the rule");
		else
			remedy_privilege("SYS_PTRACE", err);
	}
	return -EPERM;
}
