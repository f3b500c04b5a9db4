/* System calls that the oldest kernels lack, and that tacho cannot do without. */
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "base/cleanup.h"
#include "static.h"

WRAP(memfd_create);
WRAP(statx);
__typeof__(memfd_create) __real_memfd_create;
__typeof__(statx) __real_statx;

/* Linux 3.17. */
int own_memfd_create(const char *name, unsigned int flags)
{
	int fd = __real_memfd_create(name, flags);

	if (fd >= 0 || errno != ENOSYS)
		return fd;

	auto_fclose FILE *file = tmpfile();

	return file ? fcntl(fileno(file), F_DUPFD_CLOEXEC, 0) : -1;
}

/* Linux 4.11. glibc then uses stat(), but refuses the flags that stat() cannot honour. */
int own_statx(int directory, const char *path, int flags, unsigned int mask, struct statx *status)
{
	int result = __real_statx(directory, path, flags, mask, status);

	if (result == 0 || errno != EINVAL)
		return result;
	return __real_statx(directory, path, flags & ~AT_STATX_SYNC_TYPE, mask, status);
}
