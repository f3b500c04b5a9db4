/* Runs a command as systemd runs tacho-serve.service: not as root, with CAP_PERFMON alone. */
#include <linux/capability.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#define NOBODY 65534

int main(int argc, char **argv)
{
	struct __user_cap_header_struct header = { _LINUX_CAPABILITY_VERSION_3, 0 };
	struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = { 0 };
	const unsigned int bit = CAP_TO_MASK(CAP_PERFMON);

	sets[CAP_TO_INDEX(CAP_PERFMON)] = (struct __user_cap_data_struct){ bit, bit, bit };
	if (argc > 1 && !prctl(PR_SET_KEEPCAPS, 1, 0, 0, 0) && !setgid(NOBODY) && !setuid(NOBODY) &&
	    !syscall(SYS_capset, &header, sets) &&
	    !prctl(PR_CAP_AMBIENT, PR_CAP_AMBIENT_RAISE, CAP_PERFMON, 0, 0) &&
	    !prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0))
		execvp(argv[1], argv + 1);
	perror("with_perfmon");
	return 1;
}
