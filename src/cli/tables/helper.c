/* Finding and running tacho-tables. The static executable does that work itself instead. */
#include <limits.h>

#include "base/cleanup.h"
#include "base/error.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/tables/transfer.h"

int transfer_hand_over(int argc, char **argv)
{
	auto_free char *self = realpath("/proc/self/exe", NULL);
	struct tacho_error err;
	char path[PATH_MAX];

	if (!self) {
		error_describe_system(&err, errno, "cannot tell where tacho is installed");
		return fail(&err);
	}
	snprintf(path, sizeof(path), "%.*s" TRANSFER_PROGRAM, (int)(text_basename(self) - self),
		 self);
	execv(path, argv);
	error_describe_system(&err, errno, "cannot run %s", path);
	error_remedy(&err, "it is built with tacho where libcurl and libarchive are installed");
	return fail(&err);
}
